//! The window.

use crate::view_args::ViewArgs;

pub fn run(args: ViewArgs) -> anyhow::Result<()> {
    args.write_picture_instead("this build has no window")
}
