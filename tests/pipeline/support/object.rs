//! A draw with its data, and the one shader that draws it.

use std::marker::PhantomData;
use std::sync::Arc;

use rastrum::pipeline::{Clusters, MultiDraw, Output, State};
use rastrum::prelude::*;

#[derive(Clone)]
pub struct Object {
    pub topology: Topology,
    /// In clip space, unless there are matrices.
    pub positions: Vec<Vec4>,
    pub colors: Vec<Vec4>,
    pub indices: Option<Vec<u32>>,
    /// One for each instance.
    pub matrices: Vec<Mat4>,
    pub clusters: Option<Clusters>,
    pub ranges: Option<MultiDraw>,
    /// Whether colours are interpolated rather than flat.
    pub smooth: bool,
    /// Takes the colour's place, with red and green as its coordinates.
    pub texture: Option<(Arc<Texture>, Sampler)>,
    /// Discards where alpha is below `((x + 2y) mod 4 + 0.5) / 4`, like a screen door.
    pub cutout: bool,
    pub state: State,
}

impl Object {
    /// White and opaque, with the default state.
    pub fn new(topology: Topology, positions: Vec<Vec4>) -> Self {
        Self {
            topology,
            colors: vec![Vec4::ONE; positions.len()],
            positions,
            indices: None,
            matrices: Vec::new(),
            clusters: None,
            ranges: None,
            smooth: false,
            texture: None,
            cutout: false,
            state: State::default(),
        }
    }

    pub fn draw(&self) -> Draw<'_> {
        let draw = match &self.indices {
            Some(indices) => Draw::indexed(self.topology, indices),
            None => Draw::new(self.topology, self.positions.len()),
        };
        let draw = draw.instances(self.matrices.len().max(1)).state(self.state);
        let draw = self.ranges.as_ref().map_or(draw, |ranges| draw.multi(ranges));
        self.clusters.as_ref().map_or(draw, |clusters| draw.clustered(clusters))
    }
}

/// Draws an object. A primitive's id counts on from `first_id` to its first vertex, through all instances.
pub struct Paint<'a, O> {
    object: &'a Object,
    first_id: i32,
    outputs: PhantomData<O>,
}

impl<'a, O> Paint<'a, O> {
    pub fn new(object: &'a Object, first_id: u32) -> Self {
        Self { object, first_id: first_id as i32, outputs: PhantomData }
    }
}

rastrum::varyings!(
    pub struct Surface<L: Lanes> {
        smooth: Option<Vec4x<L>>,
        uv: Option<Uv<L>>,
        flat: Flat<Vec4x<L>>,
        id: I32<L>,
    }
);

rastrum::shader!(
    /// Which of a colour and an id a shader returns.
    pub trait Outputs: Send + Sync + 'static {
        type Wide<L: Lanes>: Output<L>;
        fn choose<L: Lanes>(color: Vec4x<L>, id: I32<L>) -> Self::Wide<L>;
    }

    impl Outputs for Vec4 {
        type Wide<L: Lanes> = Vec4x<L>;

        fn choose<L: Lanes>(color: Vec4x<L>, _: I32<L>) -> Vec4x<L> {
            color
        }
    }

    impl<O> Paint<'_, O> {
        fn color<L: Lanes>(&self, surface: Surface<L>) -> Vec4x<L> {
            match (&self.object.texture, surface.uv) {
                (Some((texture, sampler)), Some(uv)) => texture.sample(sampler, uv),
                _ => surface.smooth.unwrap_or(surface.flat.0),
            }
        }
    }

    impl<O: Outputs> Shader for Paint<'_, O> {
        type Varyings<L: Lanes> = Surface<L>;
        type Output<L: Lanes> = O::Wide<L>;

        fn position<L: Lanes>(&self, vertex: &Vertex<L>) -> Vec4x<L> {
            let position = vertex.get(&self.object.positions);
            if self.object.matrices.is_empty() {
                position
            } else {
                vertex.get_instance(&self.object.matrices) * position
            }
        }

        fn vertex<L: Lanes>(&self, vertex: &Vertex<L>) -> Surface<L> {
            let color = vertex.get(&self.object.colors);
            Surface {
                smooth: self.object.smooth.then_some(color),
                uv: self.object.texture.is_some().then_some(Uv::new(color.xy())),
                flat: Flat(color),
                id: vertex.instance() * self.object.positions.len() as i32 + vertex.index() + self.first_id,
            }
        }

        fn fragment<L: Lanes>(&self, surface: Surface<L>, _: &Fragment<L>) -> O::Wide<L> {
            O::choose(self.color(surface), surface.id)
        }

        fn discard<L: Lanes>(&self, surface: Surface<L>, fragment: &Fragment<L>) -> Mask<L> {
            let pixel = fragment.position().floor();
            self.color(surface).w.lt(((pixel.x + pixel.y * 2.0) * 0.25).fract() + 0.125)
        }

        fn may_discard(&self) -> bool {
            self.object.cutout
        }

        fn clip_from_local(&self, instance: usize) -> Option<Mat4> {
            self.object.matrices.get(instance).copied()
        }
    }
);
