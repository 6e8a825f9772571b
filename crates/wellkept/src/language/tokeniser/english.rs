//! What word search knows of English beyond the stemmer.

/// Whether `word`, in lower case, is grammar rather than subject matter.
#[rustfmt::skip]
pub(super) fn is_function_word(word: &str) -> bool {
    matches!(word,
        "a" | "an" | "the" | "this" | "that" | "these" | "those" | "some" | "any" | "all" | "each"
        | "both" | "such" | "other" | "own" | "same" | "more" | "most" | "much" | "many"
        | "i" | "me" | "my" | "myself" | "we" | "us" | "our" | "ours" | "you" | "your" | "yours"
        | "he" | "him" | "his" | "she" | "her" | "hers" | "it" | "its" | "they" | "them" | "their"
        | "what" | "which" | "who" | "whom" | "whose" | "when" | "where" | "why" | "how"
        | "am" | "is" | "are" | "was" | "were" | "be" | "been" | "being" | "have" | "has" | "had"
        | "having" | "do" | "does" | "did" | "doing" | "can" | "could" | "will" | "would" | "shall"
        | "should" | "might" | "about" | "after" | "as" | "at" | "before" | "by" | "down" | "during"
        | "for" | "from" | "in" | "into" | "of" | "off" | "on" | "out" | "over" | "through" | "to"
        | "under" | "until" | "up" | "with" | "and" | "or" | "but" | "nor" | "if" | "because" | "so"
        | "than" | "then" | "while" | "no" | "not" | "again" | "also" | "just" | "once" | "only"
        | "too" | "very" | "here" | "there"
        | "yes" | "ok" | "okay" | "please" | "thanks" | "thank" | "hi" | "hello" | "hey" | "hmm"
    )
}

/// The plain form of an irregular verb or plural, which a stemmer cannot reach by cutting endings.
/// Forms that are as often another word, such as "left" and "saw", are not listed.
#[rustfmt::skip]
pub(super) fn base_form(word: &str) -> &str {
    match word {
        "ate" | "eaten" => "eat", "became" => "become", "began" | "begun" => "begin",
        "bought" => "buy", "broke" | "broken" => "break", "brought" => "bring", "built" => "build",
        "came" => "come", "caught" => "catch", "chose" | "chosen" => "choose",
        "drank" | "drunk" => "drink", "drew" | "drawn" => "draw", "drove" | "driven" => "drive",
        "felt" => "feel", "flew" | "flown" => "fly", "forgot" | "forgotten" => "forget",
        "found" => "find", "froze" | "frozen" => "freeze", "gave" | "given" => "give",
        "got" | "gotten" => "get", "grew" | "grown" => "grow", "heard" => "hear", "held" => "hold",
        "kept" => "keep", "knew" | "known" => "know", "lost" => "lose", "made" => "make",
        "met" => "meet", "paid" => "pay", "ran" => "run", "rode" | "ridden" => "ride",
        "said" => "say", "sang" | "sung" => "sing", "seen" => "see", "sent" => "send",
        "slept" => "sleep", "sold" => "sell", "spent" => "spend", "spoke" | "spoken" => "speak",
        "swam" => "swim", "taught" => "teach", "thought" => "think", "threw" | "thrown" => "throw",
        "told" => "tell", "took" | "taken" => "take", "went" | "gone" | "goes" => "go",
        "won" => "win", "wore" | "worn" => "wear", "wrote" | "written" => "write",
        "children" => "child", "feet" => "foot", "men" => "man", "teeth" => "tooth",
        "women" => "woman",
        _ => word,
    }
}
