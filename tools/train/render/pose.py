"""Joint angles, and the skinning that bends an arm to them."""

from dataclasses import dataclass, field, fields

import numpy as np

from .geometry import Floats, X, Y, Z, frame, turn, unit
from .makehuman import FOREARM, PALM, Arm

# Sideways angle of index to little finger, towards the thumb.
TOGETHER_DEG = np.array([-5.0, 0.0, 4.0, 10.0])
SPREAD_DEG = np.array([16.0, 1.0, -14.0, -32.0])
# The hinges lean, so that closing fingers converge on the base of the thumb.
LEAN_DEG = np.array([-4.0, 2.0, 8.0, 16.0])


@dataclass(frozen=True)
class Pose:
    """The default is a flat hand with the fingers slightly apart."""

    # Index to little finger x knuckle, middle joint and last joint.
    curl_deg: Floats = field(default_factory=lambda: np.zeros((4, 3)))
    # Away from the index, across the palm, and the bends of its two joints.
    thumb_deg: Floats = field(default_factory=lambda: np.array([42.0, 15.0, 5.0, 0.0]))
    spread: float = 0.4  # 0 is together, 1 is as wide as is comfortable
    wrist_bend_deg: float = 0.0  # towards the palm
    wrist_wave_deg: float = 0.0  # towards the thumb

    def towards(self, other: "Pose", amount: float) -> "Pose":
        """This pose at 0, the other at 1, and a smooth movement between."""
        return Pose(
            *(
                (1 - amount) * getattr(self, f.name) + amount * getattr(other, f.name)
                for f in fields(self)
            )
        )


def rest_frames(arm: Arm) -> Floats:
    """Digit x bone axes: x is the hinge, y runs along the bone and z points to the nail's side."""
    bones = np.diff(arm.joints_cm, axis=1)
    # The thumb's nail faces away from the fingers, so its hinge is nearly square to theirs.
    hinges = [unit(np.array([0.25, -0.3, -1.0])), X, X, X, X]
    return np.array([[frame(bone, hinges[d]) for bone in bones[d]] for d in range(5)])


def bend(arm: Arm, pose: Pose) -> tuple[Floats, Floats]:
    """Posed vertices and joints in cm. The palm stays still, and the wrist moves the forearm."""
    rest = rest_frames(arm)
    turns = _posed_frames(pose) @ rest.swapaxes(-1, -2)
    bones = np.einsum("dbij,dbj->dbi", turns, np.diff(arm.joints_cm, axis=1))
    joints_cm = np.cumsum(np.concatenate([arm.joints_cm[:, :1], bones], axis=1), axis=1)
    shifts = joints_cm[:, :3] - np.einsum("dbij,dbj->dbi", turns, arm.joints_cm[:, :3])

    moves = np.zeros((FOREARM + 1, 3, 4))
    moves[:PALM] = np.concatenate([turns, shifts[..., None]], axis=-1).reshape(-1, 3, 4)
    moves[PALM, :, :3] = np.eye(3)
    moves[FOREARM, :, :3] = wrist_turn(pose) @ frame(arm.forearm, X).T
    blended = (arm.weights @ moves.reshape(-1, 12)).reshape(-1, 3, 4)
    return np.einsum("vij,vj->vi", blended[..., :3], arm.points_cm) + blended[..., 3], joints_cm


def wrist_turn(pose: Pose) -> Floats:
    """The forearm's axes as the palm sees them."""
    return turn(X, pose.wrist_bend_deg) @ turn(Z, pose.wrist_wave_deg)


def _posed_frames(pose: Pose) -> Floats:
    away, across, *thumb_bends = pose.thumb_deg
    bases = [turn(Y, across) @ turn(Z, -away) @ turn(Y, 55 - 0.7 * across)]
    splay = TOGETHER_DEG + pose.spread * (SPREAD_DEG - TOGETHER_DEG)
    # Bent knuckles cannot spread.
    closed = np.clip(pose.curl_deg[:, 0] / 80, 0, 1)
    for angle, lean in zip(splay + closed * (TOGETHER_DEG / 2 - splay), LEAN_DEG, strict=True):
        bases.append(turn(Z, -angle) @ turn(Y, -lean))
    bends = np.cumsum(np.vstack([[0, *thumb_bends], pose.curl_deg]), axis=1)
    return np.array([[bases[d] @ turn(X, -angle) for angle in bends[d]] for d in range(5)])
