//! An image in memory, the look of its charts, and its files.

use crate::error::{Context, Error, Result};
use crate::output::replacement;
use plotters::coord::{Shift, types::RangedCoordf64};
use plotters::prelude::*;
use std::ops::Range;
use std::path::Path;
use std::sync::Once;

pub const FONT: (&str, u32) = ("sans-serif", 17);
pub const TITLE_FONT: (&str, u32) = (FONT.0, 21);
pub const GRID: RGBAColor = RGBAColor(0, 0, 0, 0.12);
const FRAME_HUNDREDTHS: u16 = 12;
/// From 1, the best choice of a frame's colours, to 30, the quickest.
const GIF_SPEED: i32 = 10;

pub type Area<'a> = DrawingArea<BitMapBackend<'a>, Shift>;
pub type Chart<'a, 'b> =
    ChartContext<'a, BitMapBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
pub type Drawn<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub struct Picture {
    size: (u32, u32),
    rgb: Vec<u8>,
}

impl Picture {
    pub fn draw(size: (u32, u32), draw: impl FnOnce(&Area) -> Drawn) -> Result<Self> {
        static FONTS: Once = Once::new();
        FONTS.call_once(|| {
            plotters::style::register_font(FONT.0, FontStyle::Normal, dejavu::sans::regular()).ok();
        });
        let mut rgb = vec![u8::MAX; 3 * (size.0 * size.1) as usize];
        draw(&BitMapBackend::with_buffer(&mut rgb, size).into_drawing_area())
            .or_failure("cannot draw")?;
        Ok(Self { size, rgb })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size.0, self.size.1);
        encoder.set_color(png::ColorType::Rgb);
        let written =
            encoder.write_header().and_then(|mut writer| writer.write_image_data(&self.rgb));
        written.or_failure("cannot encode a picture")?;
        replacement::replace(path, &bytes)
    }
}

pub fn save_animation(frames: impl Iterator<Item = Result<Picture>>, path: &Path) -> Result<()> {
    const CANNOT: &str = "cannot encode an animation";
    let (mut encoder, mut first_size) = (None, None);
    for picture in frames {
        let Picture { size, rgb } = picture?;
        if *first_size.get_or_insert(size) != size {
            return Err(Error::input("--animate: the snapshots are not all of one plane"));
        }
        let (width, height) = (size.0 as u16, size.1 as u16);
        let encoder = match &mut encoder {
            Some(encoder) => encoder,
            none => {
                let first = none
                    .insert(gif::Encoder::new(Vec::new(), width, height, &[]).or_failure(CANNOT)?);
                first.set_repeat(gif::Repeat::Infinite).or_failure(CANNOT)?;
                first
            }
        };
        let frame = gif::Frame::from_rgb_speed(width, height, &rgb, GIF_SPEED);
        encoder.write_frame(&gif::Frame { delay: FRAME_HUNDREDTHS, ..frame }).or_failure(CANNOT)?;
    }
    encoder.map_or(Ok(()), |encoder| {
        replacement::replace(path, &encoder.into_inner().or_failure(CANNOT)?)
    })
}

/// The finite `values`' span, widened if rounding is all that it holds.
pub fn range_of(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    // Within this, an axis can work out its ticks without overflow.
    let values = values.into_iter().filter(|value| value.abs() < 1e300);
    let ends = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = ends.unwrap_or_default();
    let magnitude = low.abs().max(high.abs());
    match magnitude {
        ..1e-290 => -1.0..1.0,
        _ if high - low < 1e-9 * magnitude => low - 0.01 * magnitude..high + 0.01 * magnitude,
        _ => low..high,
    }
}

/// `range`, with this `share` of its length more at each end.
pub fn padded(range: Range<f64>, share: f64) -> Range<f64> {
    let margin = share * (range.end - range.start);
    range.start - margin..range.end + margin
}

/// The label of a tick of an axis over `range`, with the digits that tell it from the next.
pub fn tick_label(value: f64, range: &Range<f64>) -> String {
    let resolution = 1e-3 * (range.end - range.start);
    if value.abs() < resolution {
        return "0".to_owned();
    }
    let digits = (value.abs() / resolution).log10().ceil() as usize;
    let is_plain = (1e-2..1e5).contains(&range.start.abs().max(range.end.abs()));
    rounded(value, digits, is_plain)
}

/// A number for a title.
pub fn short(value: f64) -> String {
    rounded(value, 4, value == 0.0 || (1e-3..1e5).contains(&value.abs()))
}

fn rounded(value: f64, decimals: usize, is_plain: bool) -> String {
    let value = format!("{value:.decimals$e}").parse().unwrap_or(value);
    if is_plain { format!("{value}") } else { format!("{value:e}") }
}

/// A chart over these ranges, with room for its axes.
pub fn chart_of_curves<'a, 'b>(
    area: &'a Area<'b>,
    across: Range<f64>,
    up: Range<f64>,
) -> Drawn<Chart<'a, 'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(14).y_label_area_size(105).x_label_area_size(45);
    Ok(builder.build_cartesian_2d(across, up)?)
}

/// Names the curve that comes `index`th, and returns the style to draw it in.
pub fn add_to_legend(legend: &Area, index: usize, name: &str) -> Drawn<ShapeStyle> {
    let (red, green, blue) = colorous::CATEGORY10[index % colorous::CATEGORY10.len()].as_tuple();
    let (style, y) = (RGBColor(red, green, blue).stroke_width(2), 22 + 20 * index as i32);
    legend.draw(&PathElement::new([(0, y), (20, y)], style))?;
    legend.draw_text(name, &FONT.into_text_style(legend), (26, y - 8))?;
    Ok(style)
}

/// Draws a chart's axes, with about this many ticks on each.
pub fn draw_axes(chart: &mut Chart, names: [&str; 2], ticks: [usize; 2], grid: RGBAColor) -> Drawn {
    let [across, up] =
        [chart.x_range(), chart.y_range()].map(|range| move |value| tick_label(value, &range));
    draw_labelled_axes(chart, names, ticks, grid, [&across, &up])
}

/// The same, for axes that do not show their values as they are.
pub fn draw_labelled_axes(
    chart: &mut Chart,
    names: [&str; 2],
    ticks: [usize; 2],
    grid: RGBAColor,
    [across, up]: [&dyn Fn(f64) -> String; 2],
) -> Drawn {
    let mut axes = chart.configure_mesh();
    axes.x_desc(names[0]).x_labels(ticks[0]).y_desc(names[1]).y_labels(ticks[1]);
    axes.label_style(FONT).axis_desc_style(FONT).bold_line_style(grid).max_light_lines(0);
    axes.set_all_tick_mark_size(5);
    Ok(axes
        .x_label_formatter(&|&value| across(value))
        .y_label_formatter(&|&value| up(value))
        .draw()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_of_two_sizes_make_no_animation() {
        let (frames, folder) = (
            [(2, 3), (3, 2)].map(|size| Picture::draw(size, |_| Ok(()))),
            tempfile::tempdir().unwrap(),
        );
        let error = save_animation(frames.into_iter(), &folder.path().join("a.gif")).unwrap_err();
        assert!(error.message.contains("one plane"));
    }

    #[test]
    fn ticks_are_short_and_differ() {
        assert_eq!(tick_label(0.1 + 0.2, &(0.0..1.0)), "0.3");
        assert_eq!(tick_label(1e-17, &(-1.0..1.0)), "0");
        assert_eq!(tick_label(101_325.2, &(101_325.0..101_326.0)), "1.013252e5");
        assert_eq!(range_of([f64::NAN, 100.0, f64::INFINITY]), 99.0..101.0);
    }
}
