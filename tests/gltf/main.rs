//! Loading, glTF, and the scene data that it fills.
#![cfg(feature = "formats")]

mod animation;
mod compression;
mod faults;
mod fixture;
mod geometry;
mod loading;
mod materials;
mod mutation;
mod nodes;
mod pictures;
mod scene;
mod tangents;
mod track;
