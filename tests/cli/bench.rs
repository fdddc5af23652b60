//! `voxcast bench`.

use voxcast::bench::BenchView;

use crate::Folder;

#[test]
fn it_reports_every_view_traversal_and_edit() {
    let folder = Folder::new();
    let views = "\u{feff}# scene, view, eye, target\r\nmodel\tnear one\t19.3\t18.1\t21.2\t0\t2\t0\r\n\r\n";
    std::fs::write(folder.path("views.tsv"), views.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    let report = folder.json("bench model.vxc --views views.tsv --size 32x24 --edits --objects=20 --json");
    assert!(report["adapter"].is_string() && report["timer"].is_string());

    let column =
        |table: &str, key: &str| Vec::from_iter(report[table].as_array().unwrap().iter().map(|row| row[key].clone()));
    assert_eq!(column("results", "traversal"), ["leap", "plain"]);
    assert_eq!(column("results", "view"), ["near one"; 2]);
    assert_eq!(column("results", "mismatch_fraction"), [0.0; 2]);
    assert_eq!(column("shading", "mode"), ["lit", "path", "live"]);
    assert!(
        report["shading"][2]["quality"] == "high" && report["shading"][2]["view_bytes"].as_u64() > Some(32 * 24 * 40)
    );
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
        ("m;v;1,500;2.5;3;0;0;0", "\"1,500\" is not a number"),
        ("# a \"note\n\nview,scene,eye\nv,m,1 2 3", "line 3: the heading has no column for target"),
        ("scene,view,target x,target y,target z,a,b,c\nm,v,1,2,3,0,0,0", "no column for eye"),
        ("view,scene,eye,target\n\nv,m,1 2,0 0 0\n", "line 3: 2 fields under eye"),
    ] {
        std::fs::write(folder.path("views.tsv"), text).unwrap();
        folder.fails("bench model.vxc --views views.tsv", 1, words);
    }
}

#[test]
fn views_from_a_spreadsheet_read_like_plain_ones() {
    let plain = BenchView::parse_list(b"m\tnear one\t1 2 3\t0 0 0").unwrap();
    for text in [
        "Scene\tview\teye x\teye y\teye z\ttarget x\ttarget y\ttarget z\nm\tnear one\t1\t2\t3\t0\t0\t0\t\t",
        "\"# a note\",,\n\"m\",\"near one\",\"1\",2,3,0,0,0\n,,,",
        "m; near one; 1; 2; 3; 0; 0; 0",
        "m;near one;1,0;2,00;3,000;0,0;0,0;0,0",
        "# scene,view,eye,target, all in voxels\nm,near one,1,2,3,0,0,0",
        "# A note.\n# scene\tview\ttarget\teye\tnote\n\nm\tnear one\t0 0 0\t1 2 3\tnew",
        "m \"near one\" 1 2 3  0 0 0",
        "scene\tview\teye x y z\ttarget x y z\nm\tnear one\t1\t2\t3\t0\t0\t0",
        "scene,label,ex,ey,ez,tx,ty,tz\nm,near one,1,2,3,0,0,0",
        "Views 2\n\nTarget X,target_y,target.z,Note,View,Scene,eye z,eye y,eye x\n0,0,0,,near one,m,3,2,1",
        "id;scene;view;eye;;;target;;;note\n7;m;near one;1;2;3;0;0;0;\"two\nlines; \"\"quoted\"\"\"",
        "view\tscene\ttarget\teye\rnear one\tm\t0 0 0\t1 2 3",
    ] {
        assert_eq!(BenchView::parse_list(text.as_bytes()).unwrap(), plain, "{text}");
    }
}

#[test]
fn a_name_may_hold_any_delimiter() {
    for (text, name) in [
        ("m,\"near, low\",1,2,3,0,0,0", "near, low"),
        ("m, \"near; low\", 1, 2, 3, 0, 0, 0", "near; low"),
        ("m;near, low;1;2;3;0;0;0", "near, low"),
        ("m\ta, b, c, d, e\t1 2 3\t0 0 0", "a, b, c, d, e"),
    ] {
        assert_eq!(BenchView::parse_list(text.as_bytes()).unwrap()[0].name, name);
    }
}

#[test]
fn views_of_no_scene_and_a_stray_count_are_pointed_out() {
    let folder = Folder::new();
    std::fs::write(folder.path("views.tsv"), "model a 9 9 9 0 0 0\nmodle b 9 9 9 0 0 0").unwrap();
    let output = folder.command("bench model.vxc --views views.tsv --size 8x8 --no-shading --traversal leap").output();
    assert!(String::from_utf8(output.unwrap().stderr).unwrap().contains("no scene has their name: modle\n"));
    folder.fails("bench model.vxc --objects 10", 1, "--objects=COUNT");
}
