//! Erasure reaches a segment, whenever it is built.

use super::*;
use crate::{
    api::{Engine, Space},
    domain::{Draft, Edit, Role, Settings, SpaceId},
    features::erase::EraseTarget,
    language::tokeniser::words,
};

fn is_on_a_page(space: &Space, word: &str) -> bool {
    let mut is_found = false;
    let term = words(word)[0].term;
    let look = |tx: &mut Tx<'_>| {
        let pages: Vec<_> = tx.segment_ids()?.into_iter().flat_map(|id| id..id + 100).collect();
        tx.each_page(&pages, |_, page| is_found |= page.windows(4).any(|bytes| bytes == term))
    };
    space.0.read(look).unwrap();
    is_found
}

/// A space with a segment, and the id of its memory about a zeppelin.
fn indexed(home: &tempfile::TempDir) -> (Space, String) {
    let mut settings = Settings::default();
    settings.search.index_above = 40;
    let engine = Engine::builder().settings(settings).open(home).unwrap();
    let space = engine.space(SpaceId::default(), Role::Person).unwrap();
    let id = space.remember(Draft::new("The zeppelin is moored")).unwrap().memory.id.to_string();
    (0..41).for_each(|n| _ = space.remember(Draft::new(format!("Locker {n} is free"))).unwrap());
    (space, id)
}

#[test]
fn an_erasure_takes_even_a_memorys_earlier_words_out_of_the_index() {
    let home = tempfile::tempdir().unwrap();
    let (space, id) = indexed(&home);
    space
        .edit(&id, Edit { text: Some("The balloon is moored".into()), ..Edit::default() })
        .unwrap();
    assert!(is_on_a_page(&space, "zeppelin"));
    space.erase(&EraseTarget::Id(id)).unwrap();
    assert!(is_on_a_page(&space, "locker") && !is_on_a_page(&space, "zeppelin"));
}

#[test]
fn a_segment_is_given_up_if_one_of_its_memories_was_erased_while_it_was_built() {
    let home = tempfile::tempdir().unwrap();
    let (space, id) = indexed(&home);
    let built = space.0.index().build(1..=42).unwrap();
    space.erase(&EraseTarget::Id(id)).unwrap();
    space.0.index().install(built).unwrap();
    assert!(!is_on_a_page(&space, "zeppelin"));
}

#[test]
fn a_search_begins_again_if_its_segment_is_replaced() {
    let home = tempfile::tempdir().unwrap();
    let (space, mut tries) = (indexed(&home).0, 0);
    let index = space.0.index();
    index.delete_segments().and_then(|()| index.build_all()).unwrap();
    let rows = retrying(|| {
        let view = index.view()?;
        tries += 1;
        if tries == 1 {
            index.install(index.build(1..=42)?)?;
        }
        Ok(view.select(|_| true)?[0].rows().count())
    });
    assert_eq!((rows.unwrap(), tries), (42, 2));
}
