//! Measures the release library inside real interpreters, which run `worker.lua` as children.
//!
//! Benchmarks are named `LUA/SUITE/WORKLOAD/CONTENDER`. The variable `LUAS` picks interpreters.

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// One line of `benches/interpreters.sh`.
struct Interpreter<'a> {
    name: &'a str,
    program: &'a str,
    feature: &'a str,
    engines: Vec<&'a str>,
}

impl<'a> Interpreter<'a> {
    fn parse(line: &'a str) -> Self {
        let fields: Vec<_> = line.split('\t').collect();
        Self {
            name: fields[0],
            program: fields[1],
            feature: fields[2],
            engines: fields[3].split(' ').collect(),
        }
    }

    fn worker(&self, engine: &str) -> Command {
        let mut command = Command::new(self.program);
        command
            .arg("benches/worker.lua")
            .env("LUA_PATH", "./?.lua;;")
            .env("LUA_CPATH", format!("./build/{}/?.so;;", self.feature))
            .env("FASTCLASS_ENGINE", engine);
        command
    }
}

struct Worker(Child);

impl Worker {
    fn start(mut command: Command, workload: [&str; 3]) -> Self {
        let child = command.args(workload).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        Self(child.expect("the interpreter starts"))
    }

    fn time(&mut self, runs: u64) -> Duration {
        writeln!(self.0.stdin.as_mut().unwrap(), "{runs}").expect("the worker listens");
        let mut answer = String::new();
        BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut answer).expect("the worker answers");
        Duration::from_secs_f64(answer.trim().parse().expect("the worker answers in seconds"))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes the worker's input, which ends it.
        self.0.wait().expect("the worker ends");
    }
}

fn output_of(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output().expect("the command starts");
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8(output.stdout).expect("the command prints text")
}

fn measure(criterion: &mut Criterion, lua: &Interpreter, [suite, contender, workload]: [&str; 3]) {
    let is_ours = contender.starts_with("fastclass");
    let mut group = criterion.benchmark_group(format!("{}/{suite}/{workload}", lua.name));
    group.sampling_mode(SamplingMode::Flat);
    for engine in if is_ours { &lua.engines[..] } else { &lua.engines[..1] } {
        let name = if is_ours { format!("{contender}-{engine}") } else { contender.to_owned() };
        let mut worker = None;
        group.bench_function(name, |bencher| {
            let worker = worker.get_or_insert_with(|| {
                let mut worker = Worker::start(lua.worker(engine), [suite, contender, workload]);
                // Criterion's warm-up must not include the worker's set-up.
                worker.time(0);
                worker
            });
            bencher.iter_custom(|runs| worker.time(runs));
        });
    }
}

fn every_workload(criterion: &mut Criterion) {
    for line in output_of(&mut Command::new("benches/interpreters.sh")).lines() {
        let lua = Interpreter::parse(line);
        for entry in output_of(&mut lua.worker(lua.engines[0])).lines() {
            let words: Vec<_> = entry.split(' ').collect();
            measure(criterion, &lua, words.try_into().expect("an entry has three words"));
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500));
    targets = every_workload
}
criterion_main!(benches);
