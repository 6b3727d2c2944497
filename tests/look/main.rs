//! Lighting, materials, transparency, shadows and edges: against values worked out by hand, and golden images.

mod batching;
mod clouds;
mod edges;
mod editing;
mod exposure;
mod finishes;
mod glass;
mod goldens;
mod histories;
mod joining;
mod lights;
mod materials;
mod mixtures;
mod occlusion;
mod preparing;
mod shadows;
mod support;
mod transparency;
mod twin_faces;
