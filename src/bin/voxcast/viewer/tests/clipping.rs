//! Cutting a scene open.

use super::*;

#[test]
fn a_brush_reaches_what_the_cut_uncovers_and_a_save_keeps_what_it_hides() {
    let mut desk = Desk::with_slab();
    let document = &mut desk.app.session.document;
    document.start_clipping(Default::default());
    document.clip.as_mut().unwrap().high.y = 0;
    document.follow_clip();
    let shown =
        |desk: &Desk| desk.app.session.document.shown().grids().map(|(_, grid)| grid.solid_count()).sum::<u64>();
    assert_eq!(shown(&desk), 400);

    desk.press(&[Key::X]);
    desk.click_above(4, 7);
    desk.app.session.document.follow_clip();
    assert_eq!(shown(&desk), 399);
    desk.app.session.save_as(desk.path("cut.vxc"));
    desk.finish_work();
    let mut expected = slab();
    expected.set([4, 0, 7], Voxel::EMPTY);
    assert!(read_grid(&desk.path("cut.vxc")) == expected);
}
