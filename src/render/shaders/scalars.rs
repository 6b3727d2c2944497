//! The part's id and the distance, which any built-in shader can write beside its colour.

use super::surface::Surface;
use crate::pipeline::{Flat, Fragment, FragmentDepth, Vertex};
use crate::simd::{F32, I32, Lanes, Vec4x};

/// A colour, then the id and the bits of the distance, or in the first place, whichever of them is wanted alone.
pub type ColorAndScalars<L> = (Vec4x<L>, Option<I32<L>>, Option<I32<L>>);

crate::varyings!(
    pub struct ScalarVaryings<L: Lanes> {
        id: Option<Flat<I32<L>>>,
        depth: Option<FragmentDepth<L>>,
    }
);

crate::shader!(
    impl Surface<'_> {
        pub fn scalar_varyings<L: Lanes>(&self, vertex: &Vertex<L>) -> ScalarVaryings<L> {
            let wanted = self.view.scalars;
            ScalarVaryings {
                id: if wanted.id { Some(Flat(vertex.instance_field(self.instances, |instance| &instance.part_id))) } else { None },
                depth: if wanted.distance && self.view.is_orthographic() { Some(FragmentDepth::default()) } else { None },
            }
        }

        /// The distance along the camera's axis.
        pub fn distance<L: Lanes>(&self, varyings: &ScalarVaryings<L>, fragment: &Fragment<L>) -> F32<L> {
            let [near, far] = self.view.clip_planes;
            if let Some(depth) = varyings.depth { far - depth.0 * (far - near) } else { fragment.w() }
        }

        pub fn scalars<L: Lanes>(&self, varyings: &ScalarVaryings<L>, fragment: &Fragment<L>) -> [Option<I32<L>>; 2] {
            let distance = if self.view.scalars.distance { Some(self.distance(varyings, fragment).to_bits()) } else { None };
            if let Some(id) = varyings.id { [Some(id.0), distance] } else { [distance, None] }
        }

        pub fn with_scalars<L: Lanes>(&self, color: Vec4x<L>, varyings: &ScalarVaryings<L>, fragment: &Fragment<L>) -> ColorAndScalars<L> {
            let [first, second] = self.scalars(varyings, fragment);
            (color, first, second)
        }
    }
);
