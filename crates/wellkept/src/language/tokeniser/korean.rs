//! Korean joins particles and endings to its words, and the stemming library does not cover it.

const ENDINGS: &str = "은 는 이 가 을 를 의 에 도 만 과 와 로 으로 에서 에게 한테 께 부터 까지 보다 처럼 마다 이나 \
    랑 이랑 하고 에는 에도 에서는 에게는 으로는 로는 들 들은 들이 들을 다 요 고 면 으면 지 까 게 니 이다 이야 야 예요 이에요 \
    입니다 인가요 인지 였다 이었다 습니다 습니까 어 아 어요 아요 나요 까요 을까 을까요 는지 는다 는데 었다 았다 었어 았어 었지 \
    었어요 았어요 세요 으세요 어야 아야 하다 한다 해 해요 합니다 합니까 했다 했어 했지 했어요 했습니다 하는 한 할 함 하기 하면 \
    하지 하게 하나요 하세요 할까 할까요 해야 해서 해도 해줘 해주세요 된다 되는 된 됩니다 되나요 돼 돼요 되어 됐다";

const FUNCTION_WORDS: &str = "그 이 저 나 내 제 우리 것 거 수 때 등 좀 더 잘 안 못 뭐 뭘 무엇 무슨 어디 언제 누구 누가 왜 어떻게 \
    어떤 어느 몇 얼마 얼마나 있 없 하 되 줘 주 줄 줄래 이거 그거 이번 그리고 하지만";

/// `word` without its longest ending. Nothing tells an ending from a last syllable that sounds like one.
pub(super) fn stem(word: &str) -> &str {
    let stems = ENDINGS.split(' ').filter_map(|ending| word.strip_suffix(ending));
    stems.filter(|stem| !stem.is_empty()).min_by_key(|stem| stem.len()).unwrap_or(word)
}

pub(super) fn is_function_word(word: &str) -> bool {
    let stem = stem(word);
    FUNCTION_WORDS.split(' ').any(|listed| listed == word || listed == stem)
        || ENDINGS.split(' ').any(|ending| ending == word)
}
