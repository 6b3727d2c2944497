//! How a texture is filtered and how it continues past its edges.

/// How neighbouring texels, or neighbouring mip levels, are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Takes the closest one.
    Nearest,
    /// Weighs the closest ones by distance.
    #[default]
    Linear,
}

/// What lies outside the coordinates 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The texture again, flipped each time.
    Mirror,
    /// The edge texel.
    Clamp,
}

/// Filtering and wrapping. The default is trilinear and repeating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// The filter where a texel covers more than a pixel.
    pub magnify: Filter,
    /// The filter within a level where a texel covers less than a pixel.
    pub minify: Filter,
    /// The filter between mip levels; `None` reads only the full-size level.
    pub mip: Option<Filter>,
    /// Wrapping along `u` and `v`.
    pub wrap: [Wrap; 2],
    /// The most probes along a stretched footprint; 1 turns anisotropic filtering off.
    pub anisotropy: u8,
}

impl Sampler {
    /// The closest texel of the full-size level.
    pub const NEAREST: Self = Self { magnify: Filter::Nearest, minify: Filter::Nearest, mip: None, ..Self::TRILINEAR };
    /// The four closest texels of the full-size level.
    pub const BILINEAR: Self = Self { mip: None, ..Self::TRILINEAR };
    /// The four closest texels of each of the two closest levels.
    pub const TRILINEAR: Self = Self {
        magnify: Filter::Linear,
        minify: Filter::Linear,
        mip: Some(Filter::Linear),
        wrap: [Wrap::Repeat; 2],
        anisotropy: 1,
    };

    /// The same filters with `wrap` along both axes.
    pub const fn wrapping(self, wrap: Wrap) -> Self {
        Self { wrap: [wrap; 2], ..self }
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self::TRILINEAR
    }
}
