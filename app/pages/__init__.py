"""One module for each page. A module that defines `PAGE` appears in the menu."""
