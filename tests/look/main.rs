//! Lighting, materials, transparency, shadows and edges: against values worked out by hand, and golden images.

mod batching;
mod clouds;
mod edges;
mod editing;
mod exposure;
mod goldens;
mod histories;
mod joining;
mod lights;
mod materials;
mod mixtures;
mod preparing;
mod shadows;
mod support;
mod transparency;
mod twin_faces;
