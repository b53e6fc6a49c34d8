"""From scenes to pictures: the compiler, the box view and the `mini` model."""
