"""Run the networks on a batch, and score them against the labels and against each other's views.

The read-out here is that of `appliance.vision.measurement.measurer`, in a form that has gradients.
"""

import torch
from torch import Tensor
from torch.nn import functional

from appliance.vision.measurement.crops import HAND_CROP
from appliance.vision.measurement.measurer import (
    CROP_SOFTNESS_CELLS,
    LOGIT_LIMIT,
    SIZE_LOGITS,
    STRIP_SOFTNESS_CELLS,
    SURE_SHARE,
)
from tools.train.common.precision import fast_floats
from tools.train.crops.networks import CropNetworks, to_input
from tools.train.crops.views import PEOPLE

# Errors within these are not held against the network where the label is a teacher's.
LABEL_EDGE_SIZES, LABEL_SIZE_SHARE = 0.015, 0.06


def _shares(logits: Tensor) -> Tensor:
    return ((logits.sigmoid() - SURE_SHARE) / (1 - 2 * SURE_SHARE)).clamp(0, 1)


def _row_ends(shares: Tensor) -> Tensor:
    return shares.flip(-1).cummax(-1).values.sum(-1)


def _outermost(ends: Tensor, softness: float) -> Tensor:
    return ((ends / softness).softmax(-1) * ends).sum(-1)


def _centres(shares: Tensor) -> Tensor:
    """x and y, from 0 to 1 across the map."""
    places = (torch.arange(shares.shape[-1]) + 0.5) / shares.shape[-1]
    sums = torch.stack([shares.sum(1) @ places, shares.sum(2) @ places], 1)
    return sums / (shares.sum((1, 2))[:, None] + 1e-3)


def _robust(errors: Tensor, unit: float, allowed: Tensor | float = 0.0) -> Tensor:
    """Square near zero, then linear, then logarithmic, so that bad labels do not take over."""
    units = (errors.abs() - allowed).clamp_min(0) / unit
    return 10 * torch.log1p(((units**2 + 0.04).sqrt() - 0.2) / 10)


def _mask_loss(logits: Tensor, target: Tensor, exact: Tensor) -> Tensor:
    outline = (
        functional.avg_pool2d(target, 3, 1, 1, count_include_pad=False) - target
    ).abs() > 0.05
    weights = torch.where(outline, 0.6 + 2 * exact[:, None, None, None], 1.0)
    return functional.binary_cross_entropy_with_logits(logits, target, weights)


def _missed_tips(fingers: Tensor, target: Tensor) -> Tensor:
    """A lone finger is little of the mask and all of the pitch. It may point any way."""
    logits, shares = (
        torch.cat([maps.rot90(turns, (1, 2)) for turns in range(4)]) for maps in (fingers, target)
    )
    ends = _row_ends(shares).amax(-1)[:, None, None]
    near_tip = ((torch.arange(shares.shape[-1]) + 4 - ends) / 2).clamp(0, 1) * shares
    return (functional.softplus(-logits) * near_tip**2).sum() / (near_tip**2).sum()


def _twin_gaps(values: Tensor) -> Tensor:
    return values[0::2] - values[1::2]


def _guide(fingers: Tensor, crop: Tensor, strip: Tensor, size: torch.Size) -> Tensor:
    """The first network's map of the fingers, on the strip's pixels."""
    scales = strip[:, 2:] / crop[:, 2:]
    shifts = 2 * (strip[:, :2] + strip[:, 2:] / 2 - crop[:, :2]) / crop[:, 2:] - 1
    maps = torch.cat([torch.diag_embed(scales), shifts[..., None]], 2)
    grid = functional.affine_grid(maps, [len(maps), 1, *size], align_corners=False)
    return functional.grid_sample(fingers[:, None], grid, align_corners=False) * 255 / 128 - 1


def losses(networks: CropNetworks, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    count, crop, strip = len(batch["crop"]), batch["crop_frame"], batch["strip_frame"]
    exact, near = batch["edge_is_exact"].float(), batch["near"].float()
    allowed = LABEL_EDGE_SIZES * (1 - exact)
    twins = 0.25 + 0.75 * near[0::2] * near[1::2]

    with fast_floats():
        cells = networks.hand(to_input(torch.cat([batch["crop"], batch["handless"]]))).float()
    presences, growths = cells[:, 8:].clamp(-LOGIT_LIMIT, LOGIT_LIMIT).unbind(1)
    present = (torch.arange(len(cells)) < count).float()
    presence = functional.binary_cross_entropy_with_logits(
        presences.mean((1, 2)), 0.002 + 0.996 * present, 3 - 2 * present
    )
    maps = functional.pixel_shuffle(cells[:, :8], 2)
    empty = functional.softplus(maps[count:]).mean()
    maps, targets = maps[:count], batch["crop_masks"].permute(0, 3, 1, 2) / 255
    hand, fingers = _shares(maps).unbind(1)
    centres = _centres(hand)
    centre_errors = (centres - _centres(targets[:, 0])) * crop[:, 2:]
    weights = functional.avg_pool2d(hand.detach(), 2) + 1e-3
    growth = (growths[:count] * weights).sum((1, 2)) / weights.sum((1, 2)) / SIZE_LOGITS
    sizes = growth + (crop[:, 2] / HAND_CROP.width_sizes).log()
    measured = batch["size_is_exact"].float()
    size_weights = (0.3 + 0.7 * measured) * (0.3 + 0.7 * near)
    allowed_share = LABEL_SIZE_SHARE * (1 - measured)
    # A size that is a little off for one person does no harm, if it is so in every pose.
    pose_gaps = _twin_gaps(sizes[: 4 * PEOPLE].reshape(-1, 2))
    rough = _outermost(_row_ends(fingers), CROP_SOFTNESS_CELLS) / fingers.shape[-1]
    rough_edges = crop[:, 0] + rough * crop[:, 2]

    pixels = to_input(batch["strip"])
    guide = _guide(fingers.detach(), crop, strip, pixels.shape[2:])
    with fast_floats():
        joined = torch.cat([pixels, guide], 1).contiguous(memory_format=torch.channels_last)
        cells = networks.edge(joined).float()
    _, _, rows, columns = cells.shape
    logits = cells.reshape(count, 2, 4, rows, columns).permute(0, 3, 1, 4, 2)
    logits = logits.reshape(count, 1, 2 * rows, 4 * columns)
    target = functional.max_pool2d(batch["strip_mask"][:, None] / 255, (2, 1))
    ends, true_ends = _row_ends(_shares(logits[:, 0])), _row_ends(target[:, 0])
    cell_sizes = strip[:, 2] / logits.shape[-1]
    edges = strip[:, 0] + _outermost(ends, STRIP_SOFTNESS_CELLS) * cell_sizes
    # Any row near the outermost may be the outermost after a small turn of the hand.
    rivals = (true_ends / 3).softmax(-1)
    row_errors = _robust((ends - true_ends) * cell_sizes[:, None], 0.015, allowed[:, None])

    return {
        "masks": 4 * _mask_loss(maps, targets, exact) + empty,
        "tips": 0.12 * _missed_tips(maps[:, 1], targets[:, 1]),
        "presence": 1.5 * presence,
        "centre": 0.1 * _robust(centre_errors, 0.03).mean(),
        "size": 0.4 * (_robust(sizes, 0.04, allowed_share) * size_weights).mean(),
        "size_poses": 0.2 * _robust(pose_gaps, 0.04).mean(),
        "size_twins": 0.3 * (_robust(_twin_gaps(sizes), 0.02) * twins).mean(),
        "rough": 0.1 * (_robust(rough_edges, 0.03, allowed) * near).mean(),
        "rough_twins": 0.12 * (_robust(_twin_gaps(rough_edges), 0.02) * twins).mean(),
        "strip": 4 * _mask_loss(logits, target, exact),
        "rows": 0.1 * (row_errors * rivals).sum(-1).mean(),
        "edge": 0.2 * _robust(edges, 0.01, allowed).mean(),
        "edge_twins": 0.4 * (_robust(_twin_gaps(edges), 0.01) * twins).mean(),
    }
