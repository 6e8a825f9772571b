//! Tells a text's language, and gives that language's stop words and stems.
//!
//! A memory is a sentence, which is too short for letter statistics alone: they take one English note
//! in seven for something else. So stop words vote first, and the statistics settle what is close.

use std::{collections::HashMap, sync::LazyLock};

use rust_stemmers::{Algorithm, Stemmer};
use whatlang::{Detector, Lang};

use super::{Form, english, fold, written};

/// No more of a text than this many words is needed to tell its language.
const WORDS_READ: usize = 200;

/// The shortest part of a compound that is searched for by itself.
const SHORTEST_PART: usize = 4;

/// Between two words, one of these is enough to show that a text with no English grammar is foreign.
const ARTICLES: [&str; 12] =
    ["el", "la", "los", "las", "una", "le", "les", "der", "die", "das", "den", "eine"];

/// A language other than English that has a stemmer and a list of stop words.
pub(super) struct Language {
    pub(super) code: &'static str,
    lang: Lang,
    stemmer: Algorithm,
    /// It writes "database backup" as one word.
    has_compounds: bool,
}

const fn language(
    code: &'static str,
    lang: Lang,
    stemmer: Algorithm,
    has_compounds: bool,
) -> Language {
    Language { code, lang, stemmer, has_compounds }
}

pub(super) static LANGUAGES: [Language; 15] = [
    language("de", Lang::Deu, Algorithm::German, true),
    language("es", Lang::Spa, Algorithm::Spanish, false),
    language("fr", Lang::Fra, Algorithm::French, false),
    language("pt", Lang::Por, Algorithm::Portuguese, false),
    language("it", Lang::Ita, Algorithm::Italian, false),
    language("nl", Lang::Nld, Algorithm::Dutch, true),
    language("sv", Lang::Swe, Algorithm::Swedish, true),
    language("da", Lang::Dan, Algorithm::Danish, true),
    language("no", Lang::Nob, Algorithm::Norwegian, true),
    language("fi", Lang::Fin, Algorithm::Finnish, true),
    language("hu", Lang::Hun, Algorithm::Hungarian, true),
    language("ro", Lang::Ron, Algorithm::Romanian, false),
    language("tr", Lang::Tur, Algorithm::Turkish, false),
    language("ru", Lang::Rus, Algorithm::Russian, false),
    language("el", Lang::Ell, Algorithm::Greek, false),
];

/// For each stop word, a bit for each of the [`LANGUAGES`] that has it.
static STOP_WORDS: LazyLock<HashMap<&str, u16>> = LazyLock::new(|| {
    let mut table = HashMap::new();
    for (place, language) in LANGUAGES.iter().enumerate() {
        for word in stop_words::get(language.code)
            .iter()
            .filter(|word| word.len() > 1 || ["y", "e", "o", "i"].contains(word))
        {
            *table.entry(*word).or_default() |= 1 << place;
        }
    }
    table
});

/// What a text is written in.
#[derive(Clone, Copy)]
pub(super) enum Detected {
    English,
    /// It is too short to tell, as "Zahnarzt" and "Kubernetes upgrade" are.
    Unknown,
    Known(&'static Language),
    /// Surely some further language.
    Other,
}

/// False only if `text` is clearly in another language.
pub fn may_be_english(text: &str) -> bool {
    matches!(detect(text), Detected::English | Detected::Unknown)
}

/// Whether `text` is English beyond doubt.
pub(crate) fn is_english(text: &str) -> bool {
    matches!(detect(text), Detected::English)
}

pub(super) fn detect(text: &str) -> Detected {
    /// Without a stop word or an accent, fewer words than this say nothing.
    const TELLING_WORDS: usize = 6;
    let words: Vec<_> = written(text).take(WORDS_READ).collect();
    let (mut english, mut votes, mut has_accent) = (0, [0; LANGUAGES.len()], false);
    for (place, word) in words.iter().enumerate() {
        let word = word.trim_start_matches(['¿', '¡']);
        // "Los Angeles", "São Paulo" and "OS" are names in any language.
        if word.chars().skip(usize::from(place == 0)).any(char::is_uppercase) {
            continue;
        }
        has_accent |=
            word.starts_with(|first: char| !first.is_uppercase()) && word.contains(is_foreign);
        let word = word.to_lowercase();
        english +=
            usize::from(english::is_function_word(word.split(['\'', '’']).next().unwrap_or(&word)));
        let languages = STOP_WORDS.get(word.as_str()).copied().unwrap_or_default();
        for (place, votes) in votes.iter_mut().enumerate() {
            *votes += usize::from(languages >> place & 1);
        }
    }
    let most = votes.into_iter().max().unwrap_or_default();
    let leaders =
        || LANGUAGES.iter().zip(votes).filter(|(_, votes)| *votes == most).map(|(one, _)| one);
    let best_of = |langs: Vec<Lang>| Detector::with_allowlist(langs).detect(&words.join(" "));
    let against_english = |lang| best_of(vec![lang, Lang::Eng]).filter(|best| best.lang() == lang);

    if most > english {
        let likeliest = best_of(leaders().map(|one| one.lang).collect()).map(|best| best.lang());
        let language =
            leaders().find(|one| Some(one.lang) == likeliest).or_else(|| leaders().next());
        let inner = words.get(1..words.len() - 1).unwrap_or_default();
        let is_borne_out = |language: &&Language| {
            most >= english + 3
                || (english == 0 && inner.iter().any(|word| ARTICLES.contains(word)))
                || against_english(language.lang)
                    .is_some_and(|best| most > 1 || has_accent || best.is_reliable())
        };
        if let Some(language) = language.filter(is_borne_out) {
            return Detected::Known(language);
        }
    }
    let is_prose = |word: &&&str| word.chars().all(char::is_lowercase);
    let is_telling =
        has_accent || (english == 0 && words.iter().filter(is_prose).count() >= TELLING_WORDS);
    if is_telling
        && english * 4 < words.len()
        && let Some(lang) =
            whatlang::detect_lang(&words.join(" ")).filter(|lang| *lang != Lang::Eng)
        && against_english(lang).is_some_and(|best| best.is_reliable())
    {
        return LANGUAGES
            .iter()
            .find(|one| one.lang == lang)
            .map_or(Detected::Other, Detected::Known);
    }
    if english > 0 && english >= most && !has_accent {
        Detected::English
    } else {
        Detected::Unknown
    }
}

/// Whether a folded word is "please" or "thanks", which often stand alone and which the lists lack.
pub(super) fn is_courtesy(word: &str) -> bool {
    matches!(
        word,
        "bitte" | "danke" | "gracias" | "merci" | "grazie" | "obrigado" | "obrigada" | "bedankt"
    )
}

fn is_foreign(letter: char) -> bool {
    !letter.is_ascii() && letter.is_alphabetic()
}

impl Language {
    /// The lists go beyond grammar, to words such as "year" and "work", so only the short ones count
    /// for nothing.
    pub(super) fn form_of(&self, word: &str) -> Form {
        const LONGEST_GRAMMAR: usize = 4;

        let word = word.to_lowercase();
        let bit =
            LANGUAGES.iter().position(|one| one.code == self.code).map_or(0, |place| 1 << place);
        match STOP_WORDS.get(word.as_str()).is_some_and(|languages| languages & bit != 0) {
            true if word.chars().count() <= LONGEST_GRAMMAR => Form::Function,
            true => Form::Common,
            false => Form::Content,
        }
    }

    pub(super) fn stem(&self, word: &str) -> String {
        fold(&Stemmer::create(self.stemmer).stem(&word.to_lowercase()))
    }

    /// The stems of what could be the first or last part of `word`. No dictionary says which are words.
    pub(super) fn parts(&self, word: &str) -> Vec<String> {
        let cuts: Vec<_> =
            word.char_indices().map(|(at, _)| at).filter(|_| self.has_compounds).collect();
        let cuts = cuts
            .get(SHORTEST_PART..(cuts.len() + 1).saturating_sub(SHORTEST_PART))
            .unwrap_or_default();
        let parts = cuts.iter().flat_map(|&cut| [&word[..cut], &word[cut..]]);
        let mut stems: Vec<_> =
            parts.map(|part| self.stem(part)).filter(|stem| stem.len() >= SHORTEST_PART).collect();
        stems.sort_unstable();
        stems.dedup();
        stems
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_notes_and_foreign_names_are_english_and_other_languages_are_not() {
        for text in [
            "",
            "8080",
            "Uses pnpm",
            "Lives in São Paulo.",
            "Met Sarah yesterday",
            "Son plays chess",
            "Łukasz works in Kraków",
            "Storefront runtime: Node 18, pinned in .nvmrc.",
            "Her favourite dish is 麻婆豆腐 from the place on the corner.",
        ] {
            assert!(may_be_english(text), "{text}");
        }
        for text in [
            "Ich wohne in Berlin",
            "starte die App",
            "arregla el login",
            "Die Datenbank wird jeden Freitag gesichert.",
            "Mi hermana vive en Valencia desde marzo.",
            "Nous avons déménagé à Lyon le mois dernier.",
            "Moja siostra mieszka w Gdańsku od zeszłego miesiąca.",
            "Я живу в Берлине",
            "我对花生和海鲜过敏。",
            "猫の名前はモチです。",
        ] {
            assert!(!may_be_english(text), "{text}");
        }
    }
}
