//! Sequences of calls on a window in any configuration, against a model that keeps each value.
#![no_main]

extern crate driver as fastrand;

#[allow(dead_code, unused_imports)]
#[path = "../../tests/window/model.rs"]
mod model;
#[path = "../../tests/window/twins.rs"]
mod twins;

use driver::{Rng, Subject, on_any_path};
use model::{COMBINES, EXPIRIES, Model, SLIDE, SLIDES, check, draw, real};
use streamdex::ordered::engine_names;
use streamdex::window::{Combine, Options, StringWindow, Window};
use streamdex::{ErrorKind, Result, ValueType};

struct Stream {
    window: Window,
    model: Model,
    /// It has a cap and is given any times at all, so it has no model, but must stay sound.
    capped: StringWindow,
    cap: usize,
    /// These are given the same as that, and must answer alike.
    strings: StringWindow,
    numbers: Window,
    value_type: ValueType,
    key_bits: u8,
    now: i64,
}

impl Stream {
    fn new() -> Box<Self> {
        let combine = if Rng.bool() { Combine::Keep } else { Rng.pick(COMBINES) };
        let value_type = Rng.pick([ValueType::U64, ValueType::I64, ValueType::F64]);
        let advance_only = Rng.u8(..8) == 0;
        let options = Options::new()
            .advance_only(advance_only)
            .engine(Rng.pick(engine_names()))
            .combine(combine)
            .value_type(value_type)
            .expiry(Rng.pick(EXPIRIES))
            .group_bits(Rng.pick([0, 0, 1, 3, 8, 40, 64]));
        let window = on_any_path(|| Window::new(SLIDE * SLIDES, SLIDE, &options).unwrap());
        let model = Model::new(SLIDE * SLIDES, SLIDE, combine, advance_only);
        let cap = Rng.pick([30_000, 100_000]);
        let options = options.value_type(ValueType::U64).group_bits(0);
        let capped = StringWindow::new(SLIDE * SLIDES, SLIDE, &options.max_bytes(cap)).unwrap();
        let strings = StringWindow::new(SLIDE * SLIDES, SLIDE, &options).unwrap();
        let numbers = Window::new(SLIDE * SLIDES, SLIDE, &options).unwrap();
        // Incremental expiry takes the top three bits.
        let key_bits = Rng.pick([3, 8, 12, 61]);
        Box::new(Self {
            window,
            model,
            capped,
            cap,
            strings,
            numbers,
            value_type,
            key_bits,
            now: -60,
        })
    }

    fn key(&self) -> u64 {
        Rng.u64(..1 << self.key_bits)
    }

    /// Usually the present, and otherwise late or early by up to a few slides.
    fn time(&self) -> i64 {
        let delay = if Rng.u8(..4) == 0 { Rng.i64(-SLIDE..6 * SLIDE) } else { 0 };
        self.model.unambiguous(self.now - delay)
    }

    fn change_twins(&mut self, time: i64) {
        let (keys, values) = ([self.key(), self.key()], [Rng.u64(..99), Rng.u64(..99)]);
        let Self { strings, numbers, .. } = self;
        let names = keys.map(twins::name);
        match Rng.u8(..) {
            255 => {
                strings.clear();
                numbers.clear();
            }
            250..255 => {
                strings.advance(time);
                numbers.advance(time);
            }
            200..250 => assert_eq!(
                strings.add_batch(&[time; 2], &names, &values, drop),
                numbers.add_batch(&[time; 2], &keys, &values, drop)
            ),
            _ => assert_eq!(
                strings.add(time, &names[0], values[0]),
                numbers.add(time, keys[0], values[0])
            ),
        }
    }
}

impl Subject for Stream {
    fn try_insert(&mut self) -> Result<()> {
        let (time, key, value) = (self.time(), self.key(), draw(&mut Rng, self.value_type));
        let added = self.window.add(time, key, value.to_bits())?;
        assert_eq!(added, self.model.add(time, key, real(value)));
        Ok(())
    }

    fn insert(&mut self) {
        if Rng.u8(..16) == 0 {
            self.model.stray(&mut self.window, &mut Rng);
        }
        self.try_insert().unwrap();
        let time = if Rng.u8(..8) == 0 { Rng.i64(-99..99) << Rng.u8(..56) } else { self.time() };
        self.change_twins(time);
        let key = self.key().to_string().repeat(Rng.usize(..20));
        match self.capped.add(time, key.as_bytes(), 1) {
            Ok(_) => assert!(self.capped.bytes() <= self.cap),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Limit),
        }
    }

    fn delete(&mut self) {
        self.now += if Rng.u8(..32) == 0 { SLIDE << Rng.u8(..40) } else { Rng.i64(0..SLIDE) };
        // Otherwise the next addition moves the window.
        if Rng.bool() {
            let time = self.model.unambiguous(self.now);
            self.window.advance(time);
            self.model.advance(time);
        }
    }

    fn query(&mut self) {
        check(&self.window, &self.model, self.time()..=self.time(), self.key()..=self.key());
        twins::compare(&self.strings, &self.numbers, self.time(), (self.key(), self.key()));
    }

    fn compare_all(&mut self) {
        check(&self.window, &self.model, i64::MIN..=i64::MAX, 0..=u64::MAX);
        twins::compare(&self.strings, &self.numbers, i64::MIN, (0, u64::MAX));
        self.capped.validate();
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| driver::run(input, Stream::new));
