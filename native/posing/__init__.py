"""What the kernels that pose a point four poses at a time share."""
