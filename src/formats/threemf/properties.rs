//! The groups of colours and texture coordinates that triangles index.

use std::collections::HashMap;

use glam::{Vec2, Vec4};

use super::package::part_name;
use super::xml::{Flaw, Tag};
use crate::formats::limits;
use crate::formats::meshes::color;
use crate::texture::{Filter, Sampler, Wrap};

pub(super) struct Texture {
    pub part: String,
    pub sampler: Sampler,
}

pub(super) enum Group {
    /// Materials' names and colours.
    Base(Vec<String>, Vec<Vec4>),
    Colors(Vec<Vec4>),
    /// A texture's id, and places in it.
    Coordinates(u32, Vec<Vec2>),
    /// Mixtures of the listed materials of a base group, as a share of each.
    Mixtures {
        base: u32,
        materials: Vec<f64>,
        shares: Vec<Vec<f64>>,
    },
    /// Groups from the bottom up, whether each multiplies what is below, and for each entry an index into each.
    Layers {
        groups: Vec<u32>,
        multiplies: Vec<bool>,
        entries: Vec<Vec<f64>>,
    },
}

#[derive(Default)]
pub(super) struct Resources {
    pub groups: HashMap<u32, Group>,
    pub textures: HashMap<u32, Texture>,
    /// The group that entries are added to.
    current: u32,
}

/// What one entry of a group puts on a corner.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    pub color: Vec4,
    pub uv: Option<Vec2>,
}

impl Resources {
    /// Takes in `tag` if it is a texture, a group or a group's entry.
    pub fn add(&mut self, parent: &str, tag: &Tag) -> Result<(), Flaw> {
        let group = match (parent, tag.name()) {
            ("resources", "texture2d") => {
                self.textures.insert(tag.index("id")?, Texture::read(tag));
                return Ok(());
            }
            ("resources", "basematerials") => Group::Base(Vec::new(), Vec::new()),
            ("resources", "colorgroup") => Group::Colors(Vec::new()),
            ("resources", "texture2dgroup") => Group::Coordinates(tag.index("texid")?, Vec::new()),
            ("resources", "compositematerials") => Group::Mixtures {
                base: tag.index("matid")?,
                materials: short_list(tag, "matindices")?,
                shares: Vec::new(),
            },
            ("resources", "multiproperties") => {
                let methods = tag.get("blendmethods").unwrap_or_default();
                let multiplies =
                    [false].into_iter().chain(methods.split_whitespace().map(|m| m == "multiply")).collect();
                let groups = short_list(tag, "pids")?.into_iter().map(|id| id as u32).collect();
                Group::Layers { groups, multiplies, entries: Vec::new() }
            }
            _ => return self.add_entry(tag),
        };
        self.current = tag.index("id")?;
        self.groups.insert(self.current, group);
        Ok(())
    }

    fn add_entry(&mut self, tag: &Tag) -> Result<(), Flaw> {
        match (self.groups.get_mut(&self.current), tag.name()) {
            (Some(Group::Base(names, colors)), "base") => {
                names.push(tag.get("name").unwrap_or_default());
                colors.push(color_attribute(tag, "displaycolor")?);
            }
            (Some(Group::Colors(colors)), "color") => colors.push(color_attribute(tag, "color")?),
            (Some(Group::Coordinates(_, uvs)), "tex2coord") => {
                let coordinate = |name| tag.numbers(name).map(|numbers| numbers.first().copied().unwrap_or(0.0));
                uvs.push(Vec2::new(coordinate("u")? as f32, (1.0 - coordinate("v")?) as f32));
            }
            (Some(Group::Mixtures { shares, .. }), "composite") => shares.push(tag.numbers("values")?),
            (Some(Group::Layers { entries, .. }), "multi") => entries.push(tag.numbers("pindices")?),
            _ => {}
        }
        Ok(())
    }

    /// Makes the colours linear, once all are read.
    pub fn decode_colors(&mut self) {
        for group in self.groups.values_mut() {
            if let Group::Base(_, colors) | Group::Colors(colors) = group {
                color::decode(colors, 255.0);
            }
        }
    }

    /// `None` if there is no such entry. Of layers, the colours are blended and the lowest texture's place is kept.
    pub fn paint(&self, group: u32, index: usize) -> Option<Paint> {
        let Group::Layers { groups, multiplies, entries } = self.groups.get(&group)? else {
            return self.single_paint(group, index);
        };
        let entry = entries.get(index)?;
        let mut blended = Paint { color: Vec4::ONE, uv: None };
        for (layer, &group) in groups.iter().enumerate() {
            let Paint { color, uv } = self.single_paint(group, entry.get(layer).map_or(0, |&index| index as usize))?;
            if uv.is_some() {
                blended.uv = blended.uv.or(uv);
            } else {
                blended.color = if layer == 0 {
                    color
                } else {
                    lay_over(blended.color, color, multiplies.get(layer) == Some(&true))
                };
            }
        }
        Some(blended)
    }

    fn single_paint(&self, group: u32, index: usize) -> Option<Paint> {
        let color = match self.groups.get(&group)? {
            Group::Base(_, colors) | Group::Colors(colors) => *colors.get(index)?,
            Group::Coordinates(_, uvs) => return Some(Paint { color: Vec4::ONE, uv: Some(*uvs.get(index)?) }),
            Group::Mixtures { base, materials, shares } => {
                let Group::Base(_, colors) = self.groups.get(base)? else { return None };
                let (mut sum, mut total) = (Vec4::ZERO, 0.0);
                for (&material, &share) in materials.iter().zip(shares.get(index)?) {
                    // The least share makes a mixture of nothing an even one, as the specification has it.
                    let share = (share as f32).clamp(1e-20, 1e20);
                    (sum, total) = (sum + *colors.get(material as usize)? * share, total + share);
                }
                (total > 0.0).then(|| sum / total)?
            }
            Group::Layers { .. } => return None,
        };
        Some(Paint { color, uv: None })
    }
}

/// One linear colour on top of another.
pub(super) fn lay_over(below: Vec4, above: Vec4, multiplies: bool) -> Vec4 {
    if multiplies { below * above } else { below + (above.truncate().extend(1.0) - below) * above.w }
}

/// A list that is walked for every corner that uses its group.
fn short_list(tag: &Tag, name: &str) -> Result<Vec<f64>, Flaw> {
    let list = tag.numbers(name)?;
    limits::PROPERTY_LAYERS.check(list.len()).map_err(|message| tag.flaw(message))?;
    Ok(list)
}

fn color_attribute(tag: &Tag, name: &str) -> Result<Vec4, Flaw> {
    let Some(text) = tag.get(name) else { return Ok(color::ABSENT) };
    hex_color(&text).ok_or_else(|| tag.flaw(format!("`{name}` is `{text}`, and not #RRGGBB or #RRGGBBAA")))
}

/// The levels of `#RRGGBB` or `#RRGGBBAA`, from 0 to 255.
pub(super) fn hex_color(text: &str) -> Option<Vec4> {
    let digits = text.trim().trim_start_matches('#');
    let value = u32::from_str_radix(digits, 16).ok()?;
    let levels = match digits.len() {
        6 => value << 8 | 0xff,
        8 => value,
        _ => return None,
    };
    Some(Vec4::from_array(levels.to_be_bytes().map(f32::from)))
}

impl Texture {
    fn read(tag: &Tag) -> Self {
        let wrap = ["tilestyleu", "tilestylev"].map(|name| match tag.get(name).as_deref() {
            Some("mirror") => Wrap::Mirror,
            Some("clamp" | "none") => Wrap::Clamp,
            _ => Wrap::Repeat,
        });
        let magnify = if tag.get("filter").as_deref() == Some("nearest") { Filter::Nearest } else { Filter::Linear };
        Self {
            part: part_name(&tag.get("path").unwrap_or_default()),
            sampler: Sampler { wrap, magnify, ..Sampler::default() },
        }
    }
}
