//! The pipeline through its public API, against naive oracles and hand-worked values.

mod support;

mod blending;
mod clusters;
mod coverage;
mod limits;
mod same_bits;
mod state;
mod watertight;
