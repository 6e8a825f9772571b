//! Progress bars. They draw on standard error, and only if that is a terminal.

use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use wellkept_models::Download;

/// A bar for a number of things, which disappears when it is dropped.
pub fn counter(message: &'static str) -> impl Fn(usize, usize) + Sync {
    let bar = bar("{msg} {wide_bar} {human_pos}/{human_len}, {eta} left").with_message(message);
    move |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}

/// A bar for a series of named steps, each of a number of things.
pub fn steps() -> impl Fn(&str, usize, usize) + Sync {
    let bar = bar("{msg} {wide_bar} {human_pos}/{human_len}");
    move |step, done, total| {
        bar.set_message(crate::view::safe(step));
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}

/// A bar for the bytes of `name`, of which there may be an unknown number.
pub fn bytes(name: String, total: Option<u64>) -> ProgressBar {
    let Some(total) = total else { return bar("{msg} {bytes}").with_message(name) };
    let bar = bar("{msg} {wide_bar} {bytes}/{total_bytes}").with_message(name);
    bar.set_length(total);
    bar
}

/// A bar for each file of a model as it is fetched.
pub fn downloads() -> impl Fn(Download<'_>) + Send + Sync {
    let current = Mutex::new(None::<ProgressBar>);
    move |download| {
        let Ok(mut current) = current.lock() else { return };
        let message = format!("Fetching the model, once: {}", download.file);
        current.take_if(|bar| bar.message() != message);
        current
            .get_or_insert_with(|| bytes(message, download.total))
            .set_position(download.received);
        current.take_if(|_| download.total == Some(download.received));
    }
}

fn bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates above are valid");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}
