//! Autosaves and rescue files. `tests/viewer` ends the real process.

use std::fs;

use super::files::edited_slab;
use super::*;
use crate::viewer::session::Departure;

fn autosaves(folder: &Path) -> Vec<PathBuf> {
    let slots = folder.join("autosaves").read_dir().into_iter().flatten().flatten();
    slots.map(|slot| slot.path().join("edits.vxc")).filter(|path| path.exists()).collect()
}

fn wait_for_autosave(desk: &mut Desk) -> PathBuf {
    let find = |desk: &Desk| autosaves(desk.folder.path()).into_iter().find(|path| read_grid(path) == *desk.grid());
    desk.wait_until(|desk| find(desk).is_some());
    find(desk).unwrap()
}

fn restart(desk: Desk) -> Desk {
    drop(desk.app);
    Desk::open(desk.folder, Some("slab.vxc"), &[])
}

#[test]
fn an_autosave_follows_the_edits_and_goes_when_they_are_saved() {
    let mut desk = edited_slab();
    wait_for_autosave(&mut desk);
    desk.click_above(8, 8);
    let autosave = wait_for_autosave(&mut desk);
    assert!(desk.app.session.recovery.find_offers().is_empty(), "its viewer still runs");
    desk.app.session.save_as(desk.path("out.vxc"));
    desk.wait_until(|_| !autosave.parent().unwrap().exists());
}

#[test]
fn quitting_and_discarding_leaves_nothing() {
    let mut desk = edited_slab();
    wait_for_autosave(&mut desk);
    desk.app.session.leave(Departure::Quit);
    desk.app.session.depart();
    let desk = restart(desk);
    assert!(desk.app.session.offers.is_empty() && !desk.path("slab-rescued.vxc").exists());
    assert_eq!(desk.path("autosaves").read_dir().unwrap().count(), 0);
}

#[test]
fn a_panic_writes_a_rescue_file_which_is_offered_until_it_is_opened() {
    let mut desk = edited_slab();
    desk.advance(Instant::now());
    let (edited, rescued) = (desk.grid().clone(), desk.path("slab-rescued-2.vxc"));
    fs::write(desk.path("slab-rescued.vxc"), "an earlier rescue").unwrap();
    let Desk { app, folder } = desk;
    let crash = std::panic::AssertUnwindSafe(move || {
        let _app = app;
        panic!("a deliberate fault");
    });
    assert!(std::panic::catch_unwind(crash).is_err() && read_grid(&rescued) == edited);

    let mut desk = restart(Desk::open(folder, Some("slab.vxc"), &[]));
    assert_eq!(desk.app.session.offers.iter().map(|offer| offer.path()).collect::<Vec<_>>(), [rescued]);
    desk.app.session.accept_offer();
    desk.finish_work();
    assert!(*desk.grid() == edited && restart(desk).app.session.offers.is_empty());
}

/// As when the GPU is lost for good, and the event loop ends with an error.
#[test]
fn where_no_rescue_file_can_be_written_the_autosave_is_brought_up_to_date() {
    let mut desk = Desk::with_slab();
    let folders = Folders { autosaves: desk.path("autosaves"), rescues: desk.path("no such folder") };
    desk.app.session = new_session(Some(desk.path("slab.vxc")), Default::default(), folders);
    desk.finish_work();
    desk.set([0, 9, 0], GREY);
    let edited = desk.grid().clone();

    let mut desk = restart(desk);
    desk.app.session.accept_offer();
    desk.finish_work();
    assert_eq!(desk.app.title(), "slab-rescued.vxc - voxcast");
    assert!(*desk.grid() == edited && autosaves(desk.folder.path()).is_empty());
}

#[test]
fn an_autosave_that_fails_says_so() {
    let mut desk = edited_slab();
    fs::write(desk.path("autosaves"), "a file in the folder's place").unwrap();
    desk.wait_until(|desk| !desk.warnings().is_empty());
    assert!(desk.warnings()[0].starts_with("edits are not being autosaved: "));
}
