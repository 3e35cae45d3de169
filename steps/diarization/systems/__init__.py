"""The kinds of system that a recipe can put in its table. `base.RecipeSystem` is all that it needs of one."""
