"""What is computed: plain array functions, and the Beam transforms that chain them."""
