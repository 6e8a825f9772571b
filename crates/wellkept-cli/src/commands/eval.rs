use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use clap::Args;
use console::style;
use flate2::read::MultiGzDecoder;
use serde::Serialize;
use wellkept::{
    EngineBuilder, Error, Result,
    eval::{
        self, CachedEncoder, Measurement, Miss, Options, Replay, Report, Scores, Truth, TruthScores,
    },
    text,
};

use crate::{context::Context, progress, view};

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

/// How much of a memory a miss shows.
const QUOTED_BYTES: usize = 160;

/// Measure recall on labelled sets or truth on stories, or replay regression conversations
///
/// Each case runs in a scratch store; your own memory is not touched. The exit status is 1 if a
/// conversation's expectation fails.
#[derive(Args)]
pub struct Cmd {
    /// Labelled sets or stories (JSON Lines), or conversations, plain or gzipped
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// How many hits count [default: 5]
    #[arg(long)]
    limit: Option<usize>,
    /// Ask with the higher bar
    #[arg(long)]
    strict: bool,
    /// Ask with the language model's help
    #[arg(long)]
    deep: bool,
    /// List the questions that were answered wrongly
    #[arg(long)]
    misses: bool,
    /// Keep encodings in this folder, so that the next run is quick
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Write every candidate's signals to this file, for fitting the ranker
    #[arg(long, value_name = "FILE")]
    signals: Option<PathBuf>,
}

#[derive(Serialize)]
struct Evaluated {
    files: Vec<FileReport>,
}

#[derive(Serialize)]
struct FileReport {
    file: String,
    #[serde(flatten)]
    report: Report,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let engine = self.engine(context)?;
        // A mistyped name is reported now, not after the sets before it have been encoded.
        let readers = self.files.iter().map(|path| open(path)).collect::<Result<Vec<_>>>()?;
        let mut signals = self.signals.as_deref().map(create).transpose()?;
        let mut files = Vec::new();
        for (path, reader) in self.files.iter().zip(readers) {
            let file = path.display().to_string();
            let progress = progress::steps();
            let mut options = Options::default();
            (options.limit, options.strict, options.deep) = (self.limit, self.strict, self.deep);
            options.signals = signals.as_mut().map(|file| file as &mut dyn Write);
            options.progress = Some(&progress);
            let mut report = eval::evaluate(&engine, reader, &mut options)
                .map_err(|error| Error::new(error.code(), format!("{file}: {error}")))?;
            match &mut report {
                Report::Labelled(measurement) => measurement.misses.retain(|_| self.misses),
                Report::Stories(truth) => truth.misses.retain(|_| self.misses),
                _ => {}
            }
            context.output.warn(&Vec::from_iter(report.warnings().map(str::to_owned)));
            files.push(FileReport { file, report });
        }
        let passed = files.iter().all(|file| file.report.passed());
        context.output.show(&Evaluated { files }, |evaluated| {
            evaluated.files.iter().map(describe).collect::<Vec<_>>().join("\n")
        })?;
        Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn engine(&self, context: &Context) -> Result<EngineBuilder> {
        let builder = context.builder()?;
        let Some(encoder) = context.encoder()?.map(Arc::new) else { return Ok(builder) };
        Ok(match &self.cache {
            Some(folder) => builder.encoder(Arc::new(CachedEncoder::open(folder, encoder)?)),
            None => builder.encoder(encoder),
        })
    }
}

fn open(path: &Path) -> Result<Box<dyn Read>> {
    let unreadable = |cause| Error::io(format!("cannot read {}", path.display()), cause);
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    let gzipped = file.fill_buf().map_err(unreadable)?.starts_with(GZIP_MAGIC);
    Ok(if gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

/// An existing file is refused: it is too easy to put a set's name here by mistake.
fn create(path: &Path) -> Result<File> {
    File::create_new(path)
        .map_err(|cause| Error::io(format!("cannot create {}", path.display()), cause))
}

fn describe(FileReport { file, report }: &FileReport) -> String {
    let file = style(view::safe(file)).bold();
    match report {
        Report::Labelled(measurement) => {
            format!("{file}, first {} hits\n{}", measurement.limit, table(measurement))
        }
        Report::Conversation(replay) => format!("{file}: {}", verdict(replay)),
        Report::Stories(truth) => format!("{file}\n{}", truth_table(truth)),
        _ => String::new(),
    }
}

fn table(measurement: &Measurement) -> String {
    const HEADINGS: [&str; 8] = [
        "questions",
        "recall",
        "words only",
        "vectors only",
        "precision",
        "omissions",
        "silence",
        "threads",
    ];
    let categories = measurement.categories.iter().map(|(name, scores)| (name.as_str(), scores));
    let rows = categories
        .chain([("all", &measurement.overall)])
        .map(|(name, scores)| (name, cells(scores)));
    columns(HEADINGS, rows.collect()) + &measurement.misses.iter().map(miss).collect::<String>()
}

fn truth_table(truth: &Truth) -> String {
    const HEADINGS: [&str; 6] =
        ["noticed", "wrongly", "wrongly retired", "folded", "current first", "and clean"];
    let cells = |scores: &TruthScores| {
        let TruthScores { noticed, wrongly, wrongly_retired, folded, current_first, clean, .. } =
            *scores;
        [noticed, wrongly, wrongly_retired, folded, current_first, clean].map(|share| {
            match share.of {
                0 => "-".to_owned(),
                of => format!("{:.3} of {of}", share.count as f64 / of as f64),
            }
        })
    };
    let categories = truth.categories.iter().map(|(name, scores)| (name.as_str(), scores));
    let rows =
        categories.chain([("all", &truth.overall)]).map(|(name, scores)| (name, cells(scores)));
    let misses = truth.misses.iter().map(|miss| view::safe(miss) + "\n");
    columns(HEADINGS, rows.collect()) + &misses.collect::<String>()
}

/// Named rows under their headings, set to the right.
fn columns<const N: usize>(headings: [&str; N], mut rows: Vec<(&str, [String; N])>) -> String {
    rows.insert(0, ("", headings.map(str::to_owned)));
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default();
    let widest =
        |column: usize| rows.iter().map(|(_, cells)| cells[column].len()).max().unwrap_or_default();
    let line = |(name, cells): &(&str, [String; N])| {
        let cells =
            cells.iter().enumerate().map(|(column, cell)| format!("  {cell:>0$}", widest(column)));
        format!("{:width$}{}\n", view::safe(name), cells.collect::<String>())
    };
    rows.iter().map(line).collect()
}

fn cells(scores: &Scores) -> [String; 8] {
    let share = |share: Option<f64>| share.map_or("-".into(), |share| format!("{share:.3}"));
    [
        scores.questions.to_string(),
        share(scores.recall),
        share(scores.words_only),
        share(scores.vectors_only),
        share(scores.precision),
        scores.omissions.to_string(),
        share(scores.silence),
        share(scores.threads),
    ]
}

fn miss(miss: &Miss) -> String {
    let quote = |text: &str| view::one_line(&text::shorten(text, QUOTED_BYTES));
    let mut text = format!("\n{}: {}\n", quote(&miss.case), style(quote(&miss.query)).bold());
    text.extend(miss.missing.iter().map(|memory| format!("  missing   {}\n", quote(memory))));
    text.extend(miss.returned.iter().map(|memory| format!("  returned  {}\n", quote(memory))));
    text
}

fn verdict(replay: &Replay) -> String {
    let mut text = format!("{} passed, {} failed\n", replay.passed, replay.failed.len());
    for failure in &replay.failed {
        let (expected, got) = (view::safe(&failure.expected), view::safe(&failure.got));
        text += &format!("  line {}: expected `{expected}`, but got {got}\n", failure.line);
    }
    text
}
