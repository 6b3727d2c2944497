//! A scene's placements, grouped into instanced draws.
//!
//! The list is a function of the members alone and not of the edits that led to them, since its order settles depth
//! ties. A move is patched in place, and any other edit groups the placements again, which touches no vertex or texel.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DMat4, DVec3, Mat3, Mat4, Vec3};

use super::batches::Batches;
use super::member::{Handle, Member};
use crate::parallel;
use crate::render::assets::{PosedModel, PreparedMesh, SharedImage, SharedMaterial};
use crate::scene::{Bounds, Mesh, NormalsFrom, number_parts};
use crate::transform::{Camera, normal_matrix, unit_scaled};

/// In [`DrawList::slots`], a placement that is hidden.
const HIDDEN: u32 = u32::MAX;

/// What a placement needs in a shader, apart from the camera.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// For normals and for tangents. Both are scaled to keep lengths near 1.
    pub normal_matrix: Mat3,
    pub tangent_matrix: Mat3,
    pub part_id: u32,
    /// The mean length of its axes, by which a volume's thickness grows.
    pub scale: f32,
}

/// Placements of one mesh that are drawn together.
#[derive(Clone)]
pub struct InstanceGroup {
    pub mesh: Arc<PreparedMesh>,
    /// A range of the list's materials, one for each primitive.
    pub materials: Range<usize>,
    pub mirrored: bool,
    pub casts_shadow: bool,
    /// A range of the list's instances.
    pub instances: Range<usize>,
}

#[derive(Clone, Default)]
pub struct DrawList {
    pub groups: Vec<InstanceGroup>,
    pub(super) batches: Arc<Batches>,
    pub materials: Vec<Option<SharedMaterial>>,
    /// These four have an item for each instance.
    pub world_from_local: Vec<DAffine3>,
    pub instances: Vec<Instance>,
    pub boxes: Vec<Option<Bounds>>,
    pub parts: Vec<Handle>,
    /// The instance of each placement, and where each member's placements start, sorted by its serial number.
    slots: Vec<u32>,
    first_slots: Vec<(u64, usize)>,
    bounds: OnceLock<Option<Bounds>>,
    /// The first answer of [`Self::lowest`], and its question.
    lowest: OnceLock<(DVec3, f64)>,
}

/// What placements must have in common to be drawn together: the addresses of the mesh and of the material and texture
/// that override its own, the bits of such a colour, whether it is mirrored, and whether it casts a shadow.
type GroupKey = (usize, [Option<usize>; 2], Option<[u32; 4]>, bool, bool);

impl DrawList {
    pub fn new<'a>(
        members: impl Iterator<Item = (u64, &'a Member, &'a PosedModel)> + Clone,
        normals_from: NormalsFrom,
    ) -> Self {
        let mut list = Self::default();
        // `slots` holds each placement's group until the groups' sizes are known.
        let (mut known, mut last) = (HashMap::<GroupKey, u32>::new(), None);
        for (serial, member, posed) in members.clone() {
            list.first_slots.push((serial, list.slots.len()));
            for (number, placed) in posed.placements.iter().enumerate() {
                let (mesh, part) = (member.mesh(number, placed), placed.part);
                if !member.shows(part) {
                    list.slots.push(HIDDEN);
                    continue;
                }
                let key = group_key(member, part, mesh, member.world_from_local(part, placed.model_from_local));
                let group =
                    last.filter(|&(last_key, _)| last_key == key).map(|(_, group)| group).unwrap_or_else(|| {
                        *known.entry(key).or_insert_with(|| list.add_group(member, part, mesh, key, normals_from))
                    });
                last = Some((key, group));
                list.groups[group as usize].instances.end += 1;
                list.slots.push(group);
            }
        }
        let mut count = 0;
        for group in &mut list.groups {
            let first = count;
            count += group.instances.len();
            group.instances = first..first;
        }
        list.world_from_local = vec![DAffine3::ZERO; count];
        list.instances = vec![Instance::zeroed(); count];
        list.boxes = vec![None; count];
        list.parts = vec![Handle { serial: 0, part: None }; count];

        let mut ids = part_ids(members.clone().map(|(_, member, _)| member));
        let (mut member_ids, mut slot) = (Vec::new(), 0);
        for (serial, member, posed) in members {
            member_ids.clear();
            member_ids.extend(ids.by_ref().take(member.model.scene().parts.len()));
            for (number, placed) in posed.placements.iter().enumerate() {
                if let Some(group) = list.groups.get_mut(list.slots[slot] as usize) {
                    let index = group.instances.end;
                    group.instances.end += 1;
                    list.slots[slot] = index as u32;
                    list.instances[index].part_id = member_ids[placed.part];
                    list.parts[index] = Handle { serial, part: Some(placed.part) };
                    list.place(
                        index,
                        member.mesh(number, placed),
                        member.world_from_local(placed.part, placed.model_from_local),
                    );
                }
                slot += 1;
            }
        }
        list
    }

    fn add_group(
        &mut self,
        member: &Member,
        part: usize,
        mesh: &Arc<PreparedMesh>,
        key: GroupKey,
        normals_from: NormalsFrom,
    ) -> u32 {
        let replacement = member.overridden(part, |each| &each.material);
        let color = member.overridden(part, |each| &each.color).copied();
        let texture = member.overridden(part, |each| &each.texture);
        let first = self.materials.len();
        self.materials.extend(mesh.given().primitives.iter().map(|primitive| {
            let base = replacement.or(primitive.material.map(|index| &member.model.materials()[index]));
            if color.is_some() || texture.is_some() {
                Some(SharedMaterial::restyled(base, color, texture))
            } else {
                base.cloned()
            }
        }));
        let (.., mirrored, casts_shadow) = key;
        self.groups.push(InstanceGroup {
            mesh: mesh.variant(normals_from, replacement.map(SharedMaterial::material)),
            materials: first..self.materials.len(),
            mirrored,
            casts_shadow,
            instances: 0..0,
        });
        self.groups.len() as u32 - 1
    }

    fn place(&mut self, index: usize, mesh: &PreparedMesh, world_from_local: DMat4) {
        let matrix = DAffine3::from_mat4(world_from_local);
        let (tangents, largest) = unit_scaled(matrix.matrix3);
        let lengths = tangents.x_axis.length() + tangents.y_axis.length() + tangents.z_axis.length();
        self.instances[index].scale = (lengths / 3.0 * largest) as f32;
        self.world_from_local[index] = matrix;
        self.instances[index].normal_matrix = unit_scaled(normal_matrix(tangents)).0.as_mat3();
        self.instances[index].tangent_matrix = tangents.as_mat3();
        self.boxes[index] = mesh.corners.and_then(|corners| placed_box(corners, matrix));
    }

    /// Follows a move of a model or a part. It fails if that mirrors anything, which changes the groups.
    pub fn follow_move(&mut self, handle: Handle, member: &Member, posed: &PosedModel) -> Option<()> {
        let found = self.first_slots.binary_search_by_key(&handle.serial, |&(serial, _)| serial);
        let first = found.map_or(0, |found| self.first_slots[found].1);
        (self.bounds, self.lowest) = Default::default();
        for number in member.model.placements_of(handle.part) {
            let (index, placed) = (self.slots[first + number], &posed.placements[number]);
            if index != HIDDEN {
                let matrix = member.world_from_local(placed.part, placed.model_from_local);
                if is_mirrored(matrix) != is_mirrored(self.world_from_local[index as usize].into()) {
                    return None;
                }
                self.place(index as usize, member.mesh(number, placed), matrix);
            }
        }
        Some(())
    }

    /// A box that holds everything, though not tightly.
    pub fn bounds(&self) -> Option<Bounds> {
        *self.bounds.get_or_init(|| self.boxes.iter().flatten().copied().reduce(Bounds::union))
    }

    /// The centre and radius of a sphere around everything, if that is more than a point.
    pub fn sphere(&self) -> Option<(DVec3, f64)> {
        let Bounds { min, max } = self.bounds()?;
        (min != max).then(|| ((min + max) / 2.0, min.distance(max) / 2.0))
    }

    /// The camera with its unset clip planes chosen to keep all that is ahead of it.
    pub fn fit_depth(&self, camera: &Camera) -> Camera {
        let Some(bounds) = self.bounds() else { return *camera };
        let centre = camera.distance_ahead((bounds.min + bounds.max) / 2.0);
        let reach = camera.forward().abs().dot(bounds.max - bounds.min) / 2.0;
        camera.fit_depth((centre - reach).max(0.0), (centre + reach).max(f64::MIN_POSITIVE))
    }

    /// The height of the lowest vertex, along a unit direction.
    pub fn lowest(&self, up: DVec3) -> f64 {
        if let Some(&(_, height)) = self.lowest.get().filter(|&&(known, _)| known == up) {
            return height;
        }
        let placed = self.groups.iter().flat_map(|group| {
            self.world_from_local[group.instances.clone()]
                .chunks(64)
                .map(move |matrices| (group.mesh.given(), matrices))
        });
        let lowest_of = |mesh: &Mesh, matrix: &DAffine3| {
            let (up_in_mesh, base) = (matrix.matrix3.transpose() * up, matrix.translation.dot(up));
            let points = mesh.primitives.iter().flat_map(|primitive| &primitive.positions);
            let heights = points.map(|point| point.as_dvec3().dot(up_in_mesh) + base);
            heights.filter(|height| height.is_finite()).fold(f64::INFINITY, f64::min)
        };
        let lowest = parallel::map(placed, |(mesh, matrices)| {
            matrices.iter().map(|matrix| lowest_of(mesh, matrix)).fold(f64::INFINITY, f64::min)
        });
        let height = lowest.into_iter().fold(f64::INFINITY, f64::min);
        _ = self.lowest.set((up, height));
        height
    }

    /// An instance's matrix, from one that takes offsets from `origin`. That cancels before anything is rounded.
    pub fn clip_from_local(&self, instance: usize, origin: DVec3, clip_from_offset: &DMat4) -> Mat4 {
        let mut matrix = self.world_from_local[instance];
        matrix.translation -= origin;
        (*clip_from_offset * DMat4::from(matrix)).as_mat4()
    }

    /// The same for every instance.
    pub fn clip_matrices(&self, origin: DVec3, clip_from_offset: DMat4) -> Vec<Mat4> {
        parallel::tabulate(self.instances.len(), 4096, |instance| {
            self.clip_from_local(instance, origin, &clip_from_offset)
        })
    }
}

fn group_key(member: &Member, part: usize, mesh: &Arc<PreparedMesh>, world_from_local: DMat4) -> GroupKey {
    let material = member.overridden(part, |each| &each.material).map(SharedMaterial::address);
    let texture = member.overridden(part, |each| &each.texture).map(SharedImage::address);
    let color = member.overridden(part, |each| &each.color).map(|color| color.to_array().map(f32::to_bits));
    let casts_shadow = member.overridden(part, |each| &each.casts_shadow) != Some(&false);
    (Arc::as_ptr(mesh).addr(), [material, texture], color, is_mirrored(world_from_local), casts_shadow)
}

fn is_mirrored(matrix: DMat4) -> bool {
    DMat3::from_mat4(matrix).determinant() < 0.0
}

/// The id of each part of each member, as [`Scene::part_ids`](crate::scene::Scene::part_ids) would give them.
fn part_ids<'a>(members: impl Iterator<Item = &'a Member> + Clone) -> impl Iterator<Item = u32> {
    let chosen = members.flat_map(|member| (0..member.model.scene().parts.len()).map(|part| member.chosen_id(part)));
    number_parts(chosen)
}

fn placed_box([low, high]: [Vec3; 2], matrix: DAffine3) -> Option<Bounds> {
    let (low, high) = (low.as_dvec3(), high.as_dvec3());
    let (centre, reach) = (matrix.transform_point3((low + high) / 2.0), matrix.matrix3.abs() * (high - low) / 2.0);
    (centre + reach).is_finite().then_some(Bounds { min: centre - reach, max: centre + reach })
}
