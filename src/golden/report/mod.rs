//! A comparison of folders as one HTML page that needs no other file.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{DynamicImage, RgbaImage};
use rayon::prelude::*;

use super::{Change, Comparison, FolderComparison, GoldenError, heat_map, open};
use crate::formats::write::{FileFormat, Pixels, encode};

impl FolderComparison {
    /// The counts as a phrase, such as `2 changed, 1 added, 40 unchanged`.
    pub fn summary(&self) -> String {
        let count = |label| (self.changes.iter().filter(|(_, change)| change.label() == label).count(), label);
        let counts =
            ["changed", "added", "missing", "unreadable"].map(count).into_iter().filter(|&(count, _)| count > 0);
        let phrases = counts.chain([(self.unchanged, "unchanged")]).map(|(count, label)| format!("{count} {label}"));
        phrases.collect::<Vec<_>>().join(", ")
    }

    /// A page that holds each picture that is not a match, with side-by-side, slider and difference views.
    pub fn html_report(&self) -> String {
        let sections: String = self.changes.par_iter().map(|(name, change)| self.section(name, change)).collect();
        let [a, b] = self.folders.each_ref().map(|folder| escape(folder.display()));
        format!(
            include_str!("page.html"),
            style = include_str!("style.css"),
            script = include_str!("script.js"),
            summary = self.summary(),
            a = a,
            b = b,
            sections = sections,
        )
    }

    fn section(&self, name: &Path, change: &Change) -> String {
        let body = self.body(name, change).unwrap_or_else(|error| paragraph(&error));
        let label = change.label();
        format!("<section class=\"{label}\"><h2><b>{label}</b> {}</h2>{body}</section>\n", escape(name.display()))
    }

    fn body(&self, name: &Path, change: &Change) -> Result<String, GoldenError> {
        let read = |side: usize| open(self.folders[side].join(name));
        let alone = |role, picture: DynamicImage| {
            stage(picture.width(), picture.height(), &figure(role, &picture.into_rgba8(), ""))
        };
        Ok(match change {
            Change::Missing => alone("before", read(0)?),
            Change::Added => alone("after", read(1)?),
            Change::Unreadable(error) => paragraph(error),
            Change::Changed(comparison) => {
                let (before, after) = (read(0)?, read(1)?);
                let map = heat_map(&before, &after, self.tolerance);
                let figures = figure("before", &before.into_rgba8(), "")
                    + &figure("after", &after.into_rgba8(), "")
                    + &figure("difference", &map, &marker(comparison))
                    + "<input type=\"range\" max=\"1000\" aria-label=\"Divide between before and after\">";
                paragraph(comparison) + &stage(map.width(), map.height(), &figures)
            }
        })
    }
}

fn paragraph(text: impl ToString) -> String {
    format!("<p>{}</p>", escape(text))
}

fn stage(width: u32, height: u32, figures: &str) -> String {
    format!("<div class=\"stage\" style=\"--width:{width};--height:{height}\">{figures}</div>")
}

fn figure(role: &str, picture: &RgbaImage, overlay: &str) -> String {
    let (width, height) = picture.dimensions();
    // Only a picture with no pixels fails, and it has nothing to show.
    let png =
        BASE64_STANDARD.encode(encode(FileFormat::Png, width, height, Pixels::Color(picture)).unwrap_or_default());
    format!(
        "<figure class=\"{role}\"><figcaption>{role}</figcaption><div>\
         <img alt=\"{role}\" style=\"--own-width:{width}\" src=\"data:image/png;base64,{png}\">{overlay}</div></figure>"
    )
}

/// A ring around the largest difference, since a few pixels are easy to miss.
fn marker(comparison: &Comparison) -> String {
    comparison.largest_at.map(|(x, y)| format!("<i style=\"--x:{x}.5;--y:{y}.5\"></i>")).unwrap_or_default()
}

/// For text between tags. No name goes into an attribute.
fn escape(text: impl ToString) -> String {
    text.to_string().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
