//! `voxcast bench`.

use crate::Folder;

#[test]
fn it_reports_every_view_traversal_and_edit() {
    let folder = Folder::new();
    let views = "\u{feff}# scene, view, eye, target\r\nmodel\tnear one\t19.3\t18.1\t21.2\t0\t2\t0\r\n\r\nother\tfar\t1\t1\t1\t0\t0\t0";
    std::fs::write(folder.path("views.tsv"), views.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    let report = folder.json("bench model.vxc --views views.tsv --size 32x24 --edits --objects=20 --json");
    assert!(report["adapter"].is_string() && report["timer"].is_string());

    let column =
        |table: &str, key: &str| Vec::from_iter(report[table].as_array().unwrap().iter().map(|row| row[key].clone()));
    assert_eq!(column("results", "traversal"), ["leap", "plain"]);
    assert_eq!(column("results", "view"), ["near one"; 2]);
    assert_eq!(column("results", "mismatch_fraction"), [0.0; 2]);
    assert_eq!(column("shading", "mode"), ["lit", "path"]);
    assert_eq!(column("edits", "name")[..2], ["voxel", "sphere32"]);
    assert_eq!(column("objects", "count"), [20]);
    for table in ["results", "shading", "edits", "objects"] {
        assert!(column(table, "median_ms").iter().all(|ms| ms.as_f64() > Some(0.0)));
        assert!(column(table, "scene").iter().all(|scene| scene == "model"));
    }
}

#[test]
fn a_fault_in_the_views_is_named_with_its_line() {
    let folder = Folder::new();
    for (text, words) in [
        ("#\nm\tv\t1\t2", "views.tsv: line 2: 4 fields"),
        ("m v 1 2 x 0 0 0", "\"x\" is not a number"),
        ("", "no views"),
    ] {
        std::fs::write(folder.path("views.tsv"), text).unwrap();
        folder.fails("bench model.vxc --views views.tsv", 1, words);
    }
}
