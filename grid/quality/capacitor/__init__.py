"""What switching a capacitor bank does, whether it is safe, and what size it should be."""
