//! What each key does, in one table that also makes the help.

use crate::render::NamedView;
use crate::window::Key;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Model(ModelAction),
    Shading,
    Edges,
    Shadows,
    Ground,
    PointSize(f32),
    File(isize),
    Screenshot,
    Command,
    Overlay,
    Help,
    Quit,
}

/// What changes the camera or the pose, which each model has for itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelAction {
    View(NamedView),
    Fit,
    Reset,
    Projection,
    Up,
    Play,
    NextAnimation,
}

/// A line of the help, and the keys that it speaks of.
type Row = (&'static str, &'static str, &'static [(&'static [Key], Action)]);

const fn view(side: NamedView) -> Action {
    Action::Model(ModelAction::View(side))
}

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("Left drag", "Orbit", &[]),
    ("Right drag", "Pan; so do middle and Shift drags", &[]),
    ("Wheel", "Zoom toward the cursor", &[]),
    ("Double click", "Orbit about that point", &[]),
    ("1 2 3 4", "Front, back, left, right", &[
        (&[Key::Key1, Key::NumPad1], view(NamedView::Front)),
        (&[Key::Key2, Key::NumPad2], view(NamedView::Back)),
        (&[Key::Key3, Key::NumPad3], view(NamedView::Left)),
        (&[Key::Key4, Key::NumPad4], view(NamedView::Right)),
    ]),
    ("5 6 7", "Top, bottom, isometric", &[
        (&[Key::Key5, Key::NumPad5], view(NamedView::Top)),
        (&[Key::Key6, Key::NumPad6], view(NamedView::Bottom)),
        (&[Key::Key7, Key::NumPad7], view(NamedView::Iso)),
    ]),
    ("F", "Fit the model", &[(&[Key::F], Action::Model(ModelAction::Fit))]),
    ("R", "Return to the first view", &[(&[Key::R, Key::Home], Action::Model(ModelAction::Reset))]),
    ("O", "Orthographic or perspective", &[(&[Key::O], Action::Model(ModelAction::Projection))]),
    ("U", "Y or Z up", &[(&[Key::U], Action::Model(ModelAction::Up))]),
    ("M", "Next shading mode", &[(&[Key::M], Action::Shading)]),
    ("E", "Edges: creases, all, none", &[(&[Key::E], Action::Edges)]),
    ("S G", "Shadows, ground", &[(&[Key::S], Action::Shadows), (&[Key::G], Action::Ground)]),
    ("+ -", "Larger, smaller points", &[
        (&[Key::Equal, Key::NumPadPlus], Action::PointSize(1.0)),
        (&[Key::Minus, Key::NumPadMinus], Action::PointSize(-1.0)),
    ]),
    ("Space", "Play or pause", &[(&[Key::Space], Action::Model(ModelAction::Play))]),
    ("A", "Next animation", &[(&[Key::A], Action::Model(ModelAction::NextAnimation))]),
    ("Right Left", "Next, previous file", &[
        (&[Key::Right, Key::PageDown], Action::File(1)),
        (&[Key::Left, Key::PageUp], Action::File(-1)),
    ]),
    ("P", "Save a picture", &[(&[Key::P], Action::Screenshot)]),
    ("C", "Print the render command for this view", &[(&[Key::C], Action::Command)]),
    ("I", "Hide or show the figures", &[(&[Key::I], Action::Overlay)]),
    ("H", "Hide or show this list", &[(&[Key::H, Key::F1], Action::Help)]),
    ("Q Esc", "Quit", &[(&[Key::Q, Key::Escape], Action::Quit)]),
];

pub fn action(key: Key) -> Option<Action> {
    ROWS.iter().flat_map(|row| row.2).find(|(keys, _)| keys.contains(&key)).map(|&(_, action)| action)
}

pub fn help() -> Vec<String> {
    ROWS.iter().map(|(keys, meaning, _)| format!("{keys:14}{meaning}")).collect()
}
