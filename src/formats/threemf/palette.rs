//! Turns the properties of an object's triangles into materials, colours and texture coordinates.

use std::collections::HashMap;

use glam::{Vec2, Vec4};
use image::{Rgba, RgbaImage};

use super::model::Object;
use super::package::Package;
use super::properties::{Group, Paint, Resources, Texture, lay_over};
use super::xml::UNSET;
use crate::color::{srgb_from_linear, srgb8_table};
use crate::formats::loading::Context;
use crate::formats::meshes::{Draft, NO_MATERIAL, color, extend_sparse, pad_sparse, texel_at};
use crate::scene::{AlphaMode, Map, Material};

/// What a material is made from. Groups are named by their part's number and their id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Base(usize, u32, usize),
    Textured(usize, u32),
    /// White, under the colours of the corners.
    Corners {
        is_translucent: bool,
    },
    Plain([u32; 4]),
}

/// The scene's materials, each made when it is first used.
#[derive(Default)]
pub(super) struct Palette {
    pub materials: Vec<Material>,
    indices: HashMap<Source, u32>,
    /// By part name.
    images: HashMap<String, Option<usize>>,
}

/// What a palette needs to paint the objects of one part.
pub(super) struct Studio<'a, 'b, 'c> {
    pub part: usize,
    pub resources: &'a Resources,
    pub package: &'a mut Package<'b>,
    pub context: &'a mut Context<'c>,
}

impl Palette {
    /// A material of one linear colour.
    pub fn plain(&mut self, color: Vec4) -> u32 {
        self.index(Source::Plain(color.to_array().map(f32::to_bits)), |_| Material::from_color(color))
    }

    /// Fills in the draft's materials, colours and coordinates, unless the object has no properties.
    pub fn paint(&mut self, object: &Object, draft: &mut Draft, studio: &mut Studio) {
        let listed = &object.triangles.properties;
        if listed.is_empty() && object.property.is_none() {
            return;
        }
        let [object_group, object_index] = object.property.unwrap_or([UNSET; 2]);
        // One colour for the whole object needs none on its vertices.
        if listed.is_empty()
            && let Some(Group::Colors(colors)) = studio.resources.groups.get(&object_group)
            && let Some(&color) = colors.get(object_index as usize)
        {
            draft.primitive.material = Some(self.plain(color) as usize);
            return;
        }
        let count = object.triangles.indices.len() / 3;
        let (mut last, mut is_any_lost) = (None, false);
        for triangle in 0..count {
            let [group, first, second, third] = listed.get(triangle).copied().unwrap_or([UNSET; 4]);
            let (group, first) = match (group, first) {
                (UNSET, UNSET) => (object_group, object_index),
                (UNSET, first) => (object_group, first),
                (group, UNSET) => (group, if group == object_group { object_index } else { 0 }),
                given => given,
            };
            let paint = |index: u32| studio.resources.paint(group, if index == UNSET { first } else { index } as usize);
            let [Some(a), Some(b), Some(c)] = [first, second, third].map(paint) else {
                is_any_lost |= group != UNSET;
                draft.materials.push(NO_MATERIAL);
                continue;
            };
            let source = if let [Some(a), Some(b), Some(c)] = [a.uv, b.uv, c.uv] {
                extend_sparse(&mut draft.corner_uvs, 3 * triangle, &[a, b, c], Vec2::ZERO);
                Source::Textured(studio.part, group)
            } else if let Some(Group::Base(..)) = studio.resources.groups.get(&group) {
                Source::Base(studio.part, group, first as usize)
            } else {
                let colors = [a.color, b.color, c.color];
                extend_sparse(&mut draft.corner_colors, 3 * triangle, &colors, Vec4::ONE);
                Source::Corners { is_translucent: color::any_translucent(&colors) }
            };
            let material = match last {
                Some((same, material)) if same == source => material,
                _ => self.index(source, |palette| palette.material(source, a, studio)),
            };
            last = Some((source, material));
            draft.materials.push(material);
        }
        pad_sparse(&mut draft.corner_uvs, 3 * count, Vec2::ZERO);
        pad_sparse(&mut draft.corner_colors, 3 * count, Vec4::ONE);
        if is_any_lost {
            studio.context.warn("some triangles name a colour or material that does not exist, and are drawn plain");
        }
    }

    fn index(&mut self, source: Source, make: impl FnOnce(&mut Self) -> Material) -> u32 {
        if let Some(&index) = self.indices.get(&source) {
            return index;
        }
        let material = make(self);
        self.materials.push(material);
        *self.indices.entry(source).or_insert(self.materials.len() as u32 - 1)
    }

    /// `paint` is that of the first corner to use the material.
    fn material(&mut self, source: Source, paint: Paint, studio: &mut Studio) -> Material {
        let groups = &studio.resources.groups;
        match source {
            Source::Base(_, group, index) => {
                let name = if let Group::Base(names, _) = &groups[&group] { &names[index] } else { "" };
                Material { name: name.into(), ..Material::from_color(paint.color) }
            }
            Source::Textured(_, group) => {
                Material { base_color_map: self.map(group, paint.color, studio), ..Material::default() }
            }
            Source::Corners { is_translucent: true } => {
                Material { alpha_mode: AlphaMode::Blend, ..Material::default() }
            }
            _ => Material::default(),
        }
    }

    /// The texture of a group, or the textures of its layers baked over `below`.
    fn map(&mut self, group: u32, below: Vec4, studio: &mut Studio) -> Option<Map> {
        let resources = studio.resources;
        let mut texture_of = |group: u32| {
            let Group::Coordinates(id, _) = resources.groups.get(&group)? else { return None };
            let Some(texture) = resources.textures.get(id) else {
                studio.context.warn(format!("there is no texture {id}"));
                return None;
            };
            Some(Map { sampler: texture.sampler, ..Map::new(self.image(texture, studio)?) })
        };
        let Some(Group::Layers { groups, multiplies, .. }) = resources.groups.get(&group) else {
            return texture_of(group);
        };
        let layer = |(layer, &group)| Some((texture_of(group)?, multiplies.get(layer) == Some(&true)));
        let (maps, multiplies): (Vec<Map>, Vec<bool>) = groups.iter().enumerate().filter_map(layer).unzip();
        let lowest = *maps.first()?;
        let sources = maps.iter().map(|map| map.image).collect();
        Some(Map {
            image: studio.context.image_combined(sources, move |images| bake(below, images, &multiplies)),
            ..lowest
        })
    }

    fn image(&mut self, texture: &Texture, studio: &mut Studio) -> Option<usize> {
        *self.images.entry(texture.part.clone()).or_insert_with(|| match studio.package.read(&texture.part) {
            Ok(encoded) => Some(studio.context.image_bytes(texture.part.clone(), encoded)),
            Err(message) => {
                studio.context.warn(format!("the texture {} is left out: {message}", texture.part));
                None
            }
        })
    }
}

/// Lays pictures over a colour, as if they all shared the lowest one's coordinates.
fn bake(below: Vec4, layers: &[Option<&RgbaImage>], multiplies: &[bool]) -> RgbaImage {
    let size = layers.iter().flatten().max_by_key(|image| image.len()).map_or((1, 1), |image| image.dimensions());
    let linear = srgb8_table();
    RgbaImage::from_fn(size.0, size.1, |x, y| {
        let mut color = below;
        for (layer, &multiplies) in layers.iter().zip(multiplies) {
            let Some([r, g, b, a]) = layer.map(|image| texel_at(image, (x, y), size).map(usize::from)) else {
                continue;
            };
            color = lay_over(color, Vec4::new(linear[r], linear[g], linear[b], a as f32 / 255.0), multiplies);
        }
        let [r, g, b] = color.truncate().to_array().map(|channel| (srgb_from_linear(channel) * 255.0 + 0.5) as u8);
        Rgba([r, g, b, 255])
    })
}
