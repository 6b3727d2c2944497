//! One model part of a 3MF package, as it is written: objects, property groups and the build.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};

use super::package::part_name;
use super::properties::Resources;
use super::xml::{Flaw, Item, Tag, Triangles, UNSET};
use crate::formats::limits;
use crate::formats::meshes::{extend_sparse, text};

/// Words in the namespaces of the extensions that are read, or that leave the meshes as they are.
const KNOWN_EXTENSIONS: [&str; 6] =
    ["/core/", "/material/", "/production/", "/slice/", "/beamlattice/", "/trianglesets/"];

/// A build item or a component.
pub(super) struct Reference {
    /// The part that holds the object, if it is another.
    pub part: Option<String>,
    pub id: u32,
    pub transform: DAffine3,
    pub line: usize,
}

#[derive(Default)]
pub(super) struct Object {
    pub name: String,
    pub line: usize,
    /// The `pid` and `pindex` of triangles that give none.
    pub property: Option<[u32; 2]>,
    pub positions: Vec<DVec3>,
    pub triangles: Triangles,
    /// Two indices for each beam of a lattice.
    pub beams: Vec<u32>,
    pub components: Vec<Reference>,
}

#[derive(Default)]
pub(super) struct Model {
    pub millimetres_per_unit: f64,
    pub objects: HashMap<u32, Object>,
    pub resources: Resources,
    pub build: Vec<Reference>,
}

impl Model {
    pub fn read(items: impl Iterator<Item = Item>) -> Result<Self, Flaw> {
        let mut model = Self::default();
        let (mut open, mut object) = (Vec::<Tag>::new(), Object::default());
        let mut has_root = false;
        for item in items {
            let is_in_mesh = open.iter().rev().nth(1).is_some_and(|tag| tag.name() == "mesh");
            match item {
                Item::Open(tag) => {
                    limits::NESTING.check(open.len() + 1).map_err(|message| tag.flaw(message))?;
                    match open.last() {
                        Some(parent) => model.add(parent.name(), &tag, &mut object)?,
                        None => (model.millimetres_per_unit, has_root) = (read_root(&tag)?, true),
                    }
                    open.push(tag);
                }
                Item::Close => {
                    if let Some(tag) = open.pop().filter(|tag| tag.name() == "object") {
                        model.objects.insert(tag.index("id")?, std::mem::take(&mut object).finish(&tag)?);
                    }
                }
                Item::Vertices(run) if is_in_mesh => object.positions.extend(run),
                Item::Triangles(run) if is_in_mesh => {
                    let all = &mut object.triangles;
                    extend_sparse(&mut all.properties, all.indices.len() / 3, &run.properties, [UNSET; 4]);
                    all.indices.extend(run.indices);
                    all.is_painted |= run.is_painted;
                }
                Item::Malformed(flaw) if is_in_mesh => return Err(flaw),
                _ => {}
            }
        }
        match open.last() {
            Some(tag) => Err(tag.flaw(format!("the part is cut short: `{}` is never closed", tag.name()))),
            None if has_root => Ok(model),
            None => Err(Flaw { line: 1, message: "there is no `model` element".into() }),
        }
    }

    fn add(&mut self, parent: &str, tag: &Tag, object: &mut Object) -> Result<(), Flaw> {
        match (parent, tag.name()) {
            ("build", "item") => self.build.push(Reference::read(tag)?),
            ("components", "component") => object.components.push(Reference::read(tag)?),
            ("beams", "beam") => object.beams.extend([tag.index("v1")?, tag.index("v2")?]),
            _ => self.resources.add(parent, tag)?,
        }
        Ok(())
    }
}

/// Refuses a required extension that is unknown, and returns the length of a unit in millimetres.
fn read_root(tag: &Tag) -> Result<f64, Flaw> {
    if tag.name() != "model" {
        return Err(tag.flaw(format!("expected `model`, but found {}", text::quote(tag.name().as_bytes()))));
    }
    let namespaces: HashMap<_, _> =
        tag.attributes().filter_map(|(key, name)| Some((key.strip_prefix("xmlns:")?, name))).collect();
    for prefix in tag.get("requiredextensions").unwrap_or_default().split_whitespace() {
        let namespace = namespaces.get(prefix).map_or(prefix, String::as_str);
        if !KNOWN_EXTENSIONS.iter().any(|known| namespace.contains(known)) {
            return Err(tag.flaw(format!("the model requires the extension {namespace}, which is not supported")));
        }
    }
    let unit = tag.get("unit").unwrap_or_default().to_lowercase().replace("metre", "meter");
    match unit.trim() {
        "micron" => Ok(0.001),
        "millimeter" | "" => Ok(1.0),
        "centimeter" => Ok(10.0),
        "inch" => Ok(25.4),
        "foot" => Ok(304.8),
        "meter" => Ok(1000.0),
        _ => Err(tag.flaw(format!("{} is not a unit of 3MF", text::quote(unit.as_bytes())))),
    }
}

impl Object {
    fn finish(self, tag: &Tag) -> Result<Self, Flaw> {
        let count = self.positions.len();
        if let Some(index) = self.triangles.indices.iter().chain(&self.beams).find(|&&index| index as usize >= count) {
            return Err(tag.flaw(format!("there is no vertex {index}: this object has {count}, counted from 0")));
        }
        let first = tag.optional_index("pindex")?.unwrap_or(0);
        let property = tag.optional_index("pid")?.map(|group| [group, first]);
        Ok(Self { name: tag.get("name").unwrap_or_default(), line: tag.line, property, ..self })
    }
}

impl Reference {
    fn read(tag: &Tag) -> Result<Self, Flaw> {
        // 3MF multiplies row vectors, so its rows are our columns.
        let transform = match &tag.numbers("transform")?[..] {
            [] => DAffine3::IDENTITY,
            numbers if numbers.len() == 12 => DAffine3::from_cols_slice(numbers),
            numbers => return Err(tag.flaw(format!("a transform has 12 numbers, but this one has {}", numbers.len()))),
        };
        let part = tag.get("path").map(|path| part_name(&path)).filter(|part| !part.is_empty());
        Ok(Self { part, id: tag.index("objectid")?, transform, line: tag.line })
    }
}
