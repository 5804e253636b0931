//! Pictures of fields and curves, drawn with no display and no font but the one built in.

mod curves;
mod initial;
mod lines;
mod map;
mod marks;
mod panel;
mod picture;
mod plane;
mod scaling;
mod surface;
mod view;

pub use curves::curves;
pub use initial::initial_state;
pub use lines::along_lines;
pub use plane::Cut;
pub use scaling::{Series, StoredTiming, draw_scaling};
pub use surface::along_surface;
pub use view::{View, default_field};
