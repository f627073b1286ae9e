"""Where a run takes its pretrained backbone from."""

from simp_core.model.backbones.pretrained import Pretrained, find_backbone
from simp_core.model.description import Description, PretrainedSettings
from simp_core.model.folder import find_model, included_backbone, read_description
from simp_core.training.recipe import Recipe


def recipe_backbone(recipe: Recipe) -> Pretrained | None:
    """Gives None for a backbone that is trained from scratch."""
    return find_backbone(located_description(recipe))


def located_description(recipe: Recipe) -> Description:
    """Gives the recipe's model, with the copy in `start_from` as its backbone if there is such a copy."""
    ours = recipe.model.backbone
    if not (recipe.start_from and isinstance(ours, PretrainedSettings)):
        return recipe.model
    folder = find_model(recipe.start_from)
    included, theirs = included_backbone(folder), read_description(folder).backbone
    if not (included and isinstance(theirs, PretrainedSettings)):
        return recipe.model
    if ours.name != theirs.name or ours.revision not in (None, theirs.revision):
        return recipe.model
    located = ours.model_copy(update={"name": included.folder, "revision": theirs.revision})
    return recipe.model.model_copy(update={"backbone": located})


def backbone_revision(recipe: Recipe) -> str | None:
    """Gives the commit of a backbone from the hub, or the checksum of one from a folder."""
    description = located_description(recipe)
    backbone = find_backbone(description)
    if backbone is None:
        return None
    if description != recipe.model and isinstance(description.backbone, PretrainedSettings):
        return description.backbone.revision
    return backbone.revision or backbone.checksum()
