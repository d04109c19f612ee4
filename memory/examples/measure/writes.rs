//! Whether single writes stay quick, and their files few.

use std::time::{Duration, Instant};

use echo_memory::{Embeddings, Filter, Request, Stats};
use echo_tools::{Episode, Memory};

use crate::{Result, ask, median_ms, open, quality::chatter};

pub(crate) async fn run(count: usize) -> Result {
    let folder = tempfile::tempdir()?;
    let store = open(&folder, Embeddings::None).await?;
    let (scope, mut random) = (store.scope("default", "Echo"), fastrand::Rng::with_seed(3));
    let (mut times, mut most_files) = (Vec::new(), 0);
    for write in 0..count.max(10) {
        let started = Instant::now();
        scope.record(vec![Episode { text: chatter(&mut random), ..Episode::default() }]).await?;
        times.push(started.elapsed());
        if write % 25 == 0 {
            most_files =
                most_files.max(ask::<Stats>(&store, Request::Stats { filter: Filter::default() }).await?.files);
        }
    }
    let tenth = times.len() / 10;
    let (first, last) = (&times[..tenth], &times[times.len() - tenth..]);
    let mean_ms = |times: &[Duration]| times.iter().sum::<Duration>().as_secs_f64() * 1000.0 / times.len() as f64;
    println!("\nWrites: {} of one row each, at most {most_files} files", times.len());
    for (name, first, last) in [("median", median_ms(first), median_ms(last)), ("mean", mean_ms(first), mean_ms(last))]
    {
        println!("  {name}: first tenth {first:.1} ms, last tenth {last:.1} ms, ratio {:.2}", last / first);
    }
    Ok(())
}
