//! What slicers keep beside the model: which volumes are not printed, and which filament prints the rest.
//!
//! Bambu Studio and its descendants make each volume a component. PrusaSlicer makes it a range of one mesh's triangles.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec4;

use super::package::Package;
use super::properties::hex_color;
use super::xml::{self, Item, Tag};
use crate::formats::meshes::color;

const BAMBU_OBJECTS: &str = "metadata/model_settings.config";
const BAMBU_SETTINGS: &str = "metadata/project_settings.config";
const PRUSA_OBJECTS: &str = "metadata/slic3r_pe_model.config";
const PRUSA_SETTINGS: &str = "metadata/slic3r_pe.config";
/// A mesh is copied for each filament that prints it, so any beyond these are left uncoloured.
const MAX_FILAMENTS: usize = 32;

#[derive(Default)]
pub(super) struct Volume {
    /// A modifier, a negative volume or a support marker.
    pub is_hidden: bool,
    /// From 1; 0 takes the object's.
    filament: usize,
    /// The id of the component's object.
    pub component: Option<u32>,
    pub triangles: Option<Range<usize>>,
}

#[derive(Default)]
pub(super) struct Settings {
    pub name: String,
    filament: usize,
    pub volumes: Vec<Volume>,
}

#[derive(Default)]
pub(super) struct Project {
    /// By the id of an object in the root part.
    pub objects: HashMap<u32, Settings>,
    /// Empty if the project uses only one, whose colour says more about the printer than about the model.
    filaments: Vec<Vec4>,
}

impl Project {
    /// A package that no slicer wrote has an empty project.
    pub fn read(package: &mut Package) -> Result<Self, String> {
        let mut project = Self::default();
        let Some(part) = [BAMBU_OBJECTS, PRUSA_OBJECTS].into_iter().find(|part| package.has(part)) else {
            return Ok(project);
        };
        let items =
            xml::parse(package.open(part)?).map_err(|flaw| format!("{part}:{}: {}", flaw.line, flaw.message))?;
        let (mut open, mut settings) = (Vec::<Tag>::new(), Settings::default());
        for item in items {
            if let Item::Open(tag) = item {
                settings.add(open.last().map_or("", Tag::name), &tag);
                open.push(tag);
            } else if let Some(Ok(id)) = open.pop().filter(|tag| tag.name() == "object").map(|tag| tag.index("id")) {
                project.objects.insert(id, std::mem::take(&mut settings));
            }
        }

        let mut used = project.objects.values().flat_map(|object| {
            object.volumes.iter().filter(|volume| !volume.is_hidden).map(|volume| object.filament_of(volume))
        });
        if used.next().is_some_and(|first| used.any(|other| other != first)) {
            project.filaments = filament_colors(package).unwrap_or_default();
            project.filaments.truncate(MAX_FILAMENTS);
            color::decode(&mut project.filaments, 255.0);
        }
        Ok(project)
    }

    /// The linear colour in which a volume is printed, where that tells it from others.
    pub fn color(&self, object: &Settings, volume: &Volume) -> Option<Vec4> {
        self.filaments.get(object.filament_of(volume) - 1).copied()
    }
}

impl Settings {
    fn add(&mut self, parent: &str, tag: &Tag) {
        let index = |name| tag.index(name).ok();
        let (key, value) = (tag.get("key").unwrap_or_default(), tag.get("value").unwrap_or_default());
        match (parent, tag.name(), &*key, self.volumes.last_mut()) {
            ("object", "part", ..) => {
                let is_hidden = tag.get("subtype").is_some_and(|subtype| subtype != "normal_part");
                self.volumes.push(Volume { is_hidden, component: index("id"), ..Volume::default() });
            }
            ("object", "volume", ..) => {
                let triangles =
                    index("firstid").zip(index("lastid")).map(|(first, last)| first as usize..last as usize + 1);
                self.volumes.push(Volume { triangles, ..Volume::default() });
            }
            ("object", _, "name", _) => self.name = value,
            ("object", _, "extruder", _) => self.filament = value.parse().unwrap_or(0),
            ("part" | "volume", _, "extruder", Some(volume)) => volume.filament = value.parse().unwrap_or(0),
            ("volume", _, "volume_type", Some(volume)) => volume.is_hidden = value != "ModelPart",
            ("volume", _, "modifier", Some(volume)) => volume.is_hidden |= value == "1",
            _ => {}
        }
    }

    fn filament_of(&self, volume: &Volume) -> usize {
        if volume.filament > 0 { volume.filament } else { self.filament.max(1) }
    }
}

fn filament_colors(package: &mut Package) -> Option<Vec<Vec4>> {
    if package.has(BAMBU_SETTINGS) {
        #[derive(serde::Deserialize)]
        struct Bambu {
            filament_colour: Vec<String>,
        }
        let settings: Bambu = serde_json::from_slice(&package.read(BAMBU_SETTINGS).ok()?).ok()?;
        return settings.filament_colour.iter().map(|text| hex_color(text)).collect();
    }
    let bytes = package.read(PRUSA_SETTINGS).ok()?;
    let settings = String::from_utf8_lossy(&bytes);
    let list = |key: &str| {
        let values = settings.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
        values.split(';').map(|text| hex_color(text.trim_matches(['"', ' '])))
    };
    // An extruder's own colour, where it has one, outranks that of its filament.
    let extruders = list("; extruder_colour =").chain(std::iter::repeat(None));
    list("; filament_colour =").zip(extruders).map(|(filament, extruder)| extruder.or(filament)).collect()
}
