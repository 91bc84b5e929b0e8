//! Modules depend one way.

use std::path::Path;

fn sources(path: &Path) -> String {
    let inner = path.read_dir().into_iter().flatten().map(|entry| sources(&entry.unwrap().path().with_extension("")));
    inner.chain(std::fs::read_to_string(path.with_extension("rs"))).collect()
}

/// Every module of a folder is listed, and may name only those before it.
fn check(folder: &str, order: &str) {
    let order: Vec<_> = order.split_whitespace().collect();
    for entry in Path::new(folder).read_dir().unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        assert!(name == "lib" || order.contains(&&*name), "{folder}/{name} has no place in the order");
    }
    for (position, module) in order.iter().enumerate() {
        let text = sources(&Path::new(folder).join(module));
        for path in text.split("crate::").skip(1).map(|rest| rest.split([';', '(']).next().unwrap()) {
            // `a::{b}` names `a` alone.
            let tops = path.split([',', '{', '}']).map(|part| part.trim().split("::").next().unwrap());
            let later = tops.into_iter().find(|top| order[position + 1..].contains(top));
            assert_eq!(later, None, "{folder}/{module} imports a later module");
        }
    }
}

#[test]
fn the_server_and_the_bots_have_no_import_cycle() {
    check(
        "crates/server/src",
        "config clock turns metrics lease pace outbox tls peers driver replays webhook matchmaker admission transport ownership retention jwks node
         data_dir signals startup simulation",
    );
    check("crates/bots/src", "routes dangers situation worth hazards items mines aim expand fence ladder loops pilot");
}
