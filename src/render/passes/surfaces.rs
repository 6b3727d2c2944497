//! A prepared scene as one camera sees it: the surfaces that every pass over it draws.

use std::sync::OnceLock;

use glam::{DMat4, Mat4};

use crate::pipeline::{Cull, Draw, State, Winding};
use crate::render::assets::maps::BoundMaps;
use crate::render::assets::once;
use crate::render::assets::opacity::cheapest_mode;
use crate::render::look::Look;
use crate::render::prepared::{DrawList, Instance, InstanceGroup, PreparedScene};
use crate::render::shaders::{Scalars, Surface, View};
use crate::scene::{AlphaMode, Material, PrimitiveKind};
use crate::transform::Camera;

pub struct Surfaces<'a> {
    pub scene: &'a PreparedScene,
    pub list: &'a DrawList,
    /// With its clip planes fitted to the scene.
    pub camera: Camera,
    pub size: [u32; 2],
    pub view: View,
    clip_from_local: OnceLock<Vec<Mat4>>,
    /// For primitives with no material: triangles, points and lines, and anything with vertex colours.
    plain: Material,
    plain_points_and_lines: Material,
    white: Material,
    no_maps: BoundMaps,
    /// Where points follow their spacing, this is the least that they measure.
    point_size: f32,
    points_follow_spacing: bool,
    pub line_width: f32,
}

/// Some instances of a group, as one view has them.
#[derive(Clone, Copy)]
pub struct Projected<'a> {
    pub clip_from_local: &'a [Mat4],
    pub instances: &'a [Instance],
    /// The matrix of the group's first instance and the size of the view, by which its points are sized.
    pub for_points: (&'a Mat4, [u32; 2]),
}

impl<'a> Surfaces<'a> {
    /// `supersample` pixels of `size` make one of those in which the look measures points and lines.
    pub fn new(
        scene: &'a PreparedScene,
        camera: &Camera,
        size: [u32; 2],
        supersample: u32,
        look: &Look,
        scalars: Scalars,
    ) -> Self {
        // A width that is out of range stays so, and the pipeline reports it.
        let magnified = |width: f32| (width * supersample as f32).min(State::MAX_WIDTH.max(width));
        let points_follow_spacing = look.point_size == Look::AUTO;
        let camera = scene.fit_depth(camera);
        Self {
            scene,
            list: scene.list(),
            camera,
            size,
            view: View::new(&camera, size, look, scalars),
            clip_from_local: OnceLock::new(),
            plain: Material::from_color(look.color.extend(1.0)),
            plain_points_and_lines: Material::from_color(look.point_and_line_color().extend(1.0)),
            white: Material::default(),
            no_maps: BoundMaps::default(),
            point_size: magnified(if points_follow_spacing { 1.0 } else { look.point_size }),
            points_follow_spacing,
            line_width: magnified(look.line_width),
        }
    }

    /// Whether anything may be blended or glass.
    pub fn may_blend(&self) -> bool {
        self.all().any(|(surface, _)| surface.alpha_mode == AlphaMode::Blend || surface.transmits())
    }

    /// Clip space from offsets from the eye.
    pub fn clip_from_offset(&self) -> DMat4 {
        self.camera.translated(-self.camera.eye()).clip_from_world(self.size[0], self.size[1])
    }

    /// Each primitive of each group that is not wholly clear, with its draw: culled as its material says, and opaque.
    pub fn all(&self) -> impl Iterator<Item = (Surface<'_>, Draw<'_>)> {
        self.of_groups(self.list.batched())
    }

    /// The same with a surface for each mesh, though small ones could be drawn together.
    pub fn unbatched(&self) -> impl Iterator<Item = (Surface<'_>, Draw<'_>)> {
        self.of_groups(&self.list.groups)
    }

    fn of_groups<'s>(&'s self, groups: &'s [InstanceGroup]) -> impl Iterator<Item = (Surface<'s>, Draw<'s>)> {
        let matrices =
            once(&self.clip_from_local, || self.list.clip_matrices(self.camera.eye(), self.clip_from_offset()));
        groups.iter().flat_map(move |group| self.of_group(group, self.projected(group, matrices, self.size)))
    }

    /// A whole group, given a matrix for each instance of the scene and the size of that view.
    pub fn projected<'s>(&'s self, group: &InstanceGroup, matrices: &'s [Mat4], size: [u32; 2]) -> Projected<'s> {
        Projected {
            clip_from_local: &matrices[group.instances.clone()],
            instances: &self.list.instances[group.instances.clone()],
            for_points: (&matrices[group.instances.start], size),
        }
    }

    pub fn of_group<'s>(
        &'s self,
        group: &'s InstanceGroup,
        projected: Projected<'s>,
    ) -> impl Iterator<Item = (Surface<'s>, Draw<'s>)> {
        let primitives = group.mesh.drawn().primitives.iter().zip(&self.list.materials[group.materials.clone()]);
        primitives.enumerate().filter_map(move |(index, (primitive, material))| {
            let (material, maps) = match material {
                Some(shared) => (shared.material(), shared.maps()),
                None if !primitive.colors.is_empty() => (&self.white, &self.no_maps),
                None if primitive.kind == PrimitiveKind::Triangles => (&self.plain, &self.no_maps),
                None => (&self.plain_points_and_lines, &self.no_maps),
            };
            let least_alpha = match material.alpha_mode {
                AlphaMode::Opaque => 1.0,
                AlphaMode::Blend if material.base_color.w <= 0.0 => return None,
                _ => maps.alpha().least(material, group.mesh.least_alpha(index)),
            };
            let surface = Surface {
                primitive,
                mesh: &group.mesh,
                index,
                material,
                alpha_mode: cheapest_mode(material.alpha_mode, least_alpha),
                least_alpha,
                maps,
                clip_from_local: projected.clip_from_local,
                instances: projected.instances,
                mirrored: group.mirrored,
                view: &self.view,
                peel: None,
            };
            let mut draw = (group.mesh.draw(index).instances(projected.instances.len()))
                .front_wins(true)
                .cull(if material.double_sided { Cull::None } else { Cull::Back })
                .front(if group.mirrored { Winding::Clockwise } else { Winding::CounterClockwise })
                .point_size(self.point_size)
                .line_width(self.line_width);
            if let Some(cloud) = group.mesh.cloud(index).filter(|_| self.points_follow_spacing) {
                let (&matrix, size) = projected.for_points;
                draw = draw.point_attenuation(cloud.attenuation(matrix, size, self.point_size));
            }
            Some((surface, draw))
        })
    }
}
