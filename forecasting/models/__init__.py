"""Every model, behind one interface. Only the network modules import TensorFlow."""
