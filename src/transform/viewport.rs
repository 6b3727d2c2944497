//! The rectangle of pixels that clip space fills.

use glam::{DMat4, DVec2, DVec3};

/// A rectangle of a frame, in pixels. Row 0 is the top, and pixel centres are at halves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Viewport {
    /// The leftmost column.
    pub x: u32,
    /// The top row.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Viewport {
    /// The whole of a frame of this size.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    /// Width over height.
    pub fn aspect(&self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }

    /// The screen position of the middle.
    pub fn center(&self) -> DVec2 {
        DVec2::new(self.x.into(), self.y.into()) + DVec2::new(self.width.into(), self.height.into()) / 2.0
    }

    /// The matrix from clip space to pixels. It leaves depth as it is.
    pub fn screen_from_clip(&self) -> DMat4 {
        let scale = DVec3::new(f64::from(self.width) / 2.0, -f64::from(self.height) / 2.0, 1.0);
        DMat4::from_translation(self.center().extend(0.0)) * DMat4::from_scale(scale)
    }
}
