//! Points carried between local, world, view, clip and screen space.

use glam::{DMat4, DVec3};

use super::Viewport;

/// A stop on a vertex's way to the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Space {
    /// An object's own coordinates.
    Local,
    /// The coordinates that objects share.
    World,
    /// The eye at the origin, looking down -Z with Y up.
    View,
    /// Clip space after division by w: x and y from -1 to 1 with y up, and depth from 1 (near) to 0 (far).
    Ndc,
    /// Pixels from the frame's top left corner, and the same depth.
    Screen,
}

/// The steps from each [`Space`] to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spaces {
    /// The model matrix.
    pub world_from_local: DMat4,
    /// The view matrix.
    pub view_from_world: DMat4,
    /// The projection matrix.
    pub clip_from_view: DMat4,
    /// The pixels that clip space fills.
    pub viewport: Viewport,
}

impl Spaces {
    /// Carries a point from one space to another, in either direction.
    ///
    /// `None` means that it has no place there: it is behind a perspective eye or infinitely far, or a step
    /// to be undone flattens space.
    pub fn convert(&self, point: DVec3, from: Space, to: Space) -> Option<DVec3> {
        let steps =
            [self.world_from_local, self.view_from_world, self.clip_from_view, self.viewport.screen_from_clip()];
        // One step at a time, so that large world coordinates cancel before the projection meets them.
        let apply = |point: DVec3, step: DMat4| {
            let moved = step * point.extend(1.0);
            Some(moved.truncate() / moved.w).filter(|point| moved.w > 0.0 && point.is_finite())
        };
        if from <= to {
            steps[from as usize..to as usize].iter().copied().try_fold(point, apply)
        } else {
            steps[to as usize..from as usize].iter().try_rfold(point, |point, step| apply(point, step.try_inverse()?))
        }
    }
}
