//! What a probe has seen over the run so far.

use crate::fields::exposure::Exposure;
use crate::hydro::TimeLevel;
use crate::problem::{Ambient, Probe};
use serde::{Deserialize, Serialize};

/// What a probe finds at the end of a step.
#[derive(Clone, Copy)]
pub enum Reading {
    Gas(f64),
    /// The pressure of the mirror image that a body holds.
    Covered(f64),
    Outside,
}

impl Reading {
    fn pressure(self) -> Option<f64> {
        let (Self::Gas(pressure) | Self::Covered(pressure)) = self else { return None };
        Some(pressure)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ProbeTotals {
    #[serde(flatten)]
    pub probe: Probe,
    /// At the latest step.
    pub pressure: f64,
    pub peak_pressure: f64,
    pub peak_time: f64,
    /// Of the pressure less the reference, suction included, by the trapezoidal rule.
    pub impulse: f64,
    /// There are none if the run has not followed them from the probe's start, against one ambient.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    phases: Option<Phases>,
}

/// A probe's entry in the summary.
#[derive(Serialize)]
pub struct ProbeReport {
    #[serde(flatten)]
    pub totals: ProbeTotals,
    #[serde(flatten)]
    pub blast: Option<BlastFigures>,
}

#[derive(Serialize)]
pub struct BlastFigures {
    ambient_pressure: f64,
    pub arrival_time: Option<f64>,
    pub positive_impulse: f64,
    positive_duration: Option<f64>,
    positive_phase_is_over: bool,
    time_without_gas: f64,
}

impl ProbeTotals {
    pub fn starting(probe: &Probe, ambient: Ambient, reading: Reading, time: f64) -> Self {
        let pressure = reading.pressure().unwrap_or(probe.reference_pressure);
        let mut phases = Phases::against(ambient);
        phases.add(reading, time, 0.0);
        let (probe, phases) = (probe.clone(), Some(phases));
        Self { probe, pressure, peak_pressure: pressure, peak_time: time, impulse: 0.0, phases }
    }

    /// For a run that goes on.
    pub fn continued(&self, ambient: Ambient) -> Self {
        Self { phases: self.phases.filter(|phases| phases.ambient == ambient), ..self.clone() }
    }

    pub fn add(&mut self, reading: Reading, &TimeLevel { time, dt, .. }: &TimeLevel) {
        self.phases.iter_mut().for_each(|phases| phases.add(reading, time, dt));
        let Some(pressure) = reading.pressure() else { return };
        self.impulse += dt * (self.pressure.midpoint(pressure) - self.probe.reference_pressure);
        self.pressure = pressure;
        if pressure > self.peak_pressure {
            (self.peak_pressure, self.peak_time) = (pressure, time);
        }
    }

    pub fn report(mut self) -> ProbeReport {
        ProbeReport { blast: self.phases.take().map(|phases| phases.figures()), totals: self }
    }
}

/// An exposure, and how long its positive phases last.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Phases {
    ambient: Ambient,
    exposure: Exposure,
    last_pressure: f64,
    /// Of the phase under way, since it passed the arrival pressure; and of the strongest that is over.
    open_duration: Option<f64>,
    past_duration: Option<f64>,
    time_without_gas: f64,
}

impl Phases {
    fn against(ambient: Ambient) -> Self {
        Self {
            ambient,
            exposure: Exposure::default(),
            last_pressure: 0.0,
            open_duration: None,
            past_duration: None,
            time_without_gas: 0.0,
        }
    }

    fn add(&mut self, reading: Reading, time: f64, dt: f64) {
        let pressure = if let Reading::Gas(pressure) = reading {
            pressure
        } else {
            self.time_without_gas += dt;
            0.0
        };
        let (ambient, before, last) = (self.ambient, self.exposure, self.last_pressure);
        (self.exposure, self.last_pressure) = (before.after(ambient, pressure, time, dt), pressure);
        let since_passing =
            |level: f64| dt * ((pressure - level) / (pressure - last)).clamp(0.0, 1.0);
        if ambient.is_exceeded_by(pressure) {
            let begun = || {
                (pressure > ambient.arrival_pressure)
                    .then(|| since_passing(ambient.arrival_pressure))
            };
            self.open_duration = self.open_duration.map(|duration| duration + dt).or_else(begun);
        } else {
            let ended = self
                .open_duration
                .take()
                .map(|so_far| so_far + dt - since_passing(ambient.pressure));
            if before.open_impulse > before.past_impulse {
                self.past_duration = ended;
            }
        }
    }

    fn figures(&self) -> BlastFigures {
        let Exposure { open_impulse, past_impulse, .. } = self.exposure;
        let is_open = open_impulse > past_impulse;
        BlastFigures {
            ambient_pressure: self.ambient.pressure,
            arrival_time: self.exposure.arrival_time(self.ambient),
            positive_impulse: self.exposure.positive_impulse(),
            positive_duration: if is_open { self.open_duration } else { self.past_duration },
            positive_phase_is_over: !is_open && past_impulse > 0.0,
            time_without_gas: self.time_without_gas,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AMBIENT: Ambient = Ambient { pressure: 100.0, arrival_pressure: 101.0, noise: 1e-12 };

    /// Friedlander's wave, whose positive impulse is `peak * duration / e`.
    fn friedlander(peak: f64, arrival: f64, duration: f64) -> impl Fn(f64) -> f64 {
        move |time| match (time - arrival) / duration {
            ..0.0 => 0.0,
            age => peak * (1.0 - age) * (-age).exp(),
        }
    }

    fn figures(end: f64, overpressure: impl Fn(f64) -> f64) -> BlastFigures {
        let (mut phases, dt) = (Phases::against(AMBIENT), 1e-3);
        for time in (0..=(end / dt) as u32).map(|step| f64::from(step) * dt) {
            phases.add(Reading::Gas(AMBIENT.pressure + overpressure(time)), time, dt.min(time));
        }
        phases.figures()
    }

    #[track_caller]
    fn assert_near(found: [Option<f64>; 3], exact: [f64; 3]) {
        let is_near =
            |(found, exact): (Option<f64>, f64)| (found.unwrap() / exact - 1.0).abs() < 2e-3;
        assert!(found.into_iter().zip(exact).all(is_near), "{found:?} is not {exact:?}");
    }

    #[test]
    fn the_strongest_phase_counts_whatever_comes_before_or_after_it() {
        let [before, main, after] = [(5.0, 1.0, 0.5), (80.0, 20.0, 2.0), (30.0, 60.0, 3.0)]
            .map(|(peak, arrival, duration)| friedlander(peak, arrival, duration));
        let found = figures(70.0, |time| before(time) + main(time) + after(time));
        assert_near(
            [found.arrival_time, Some(found.positive_impulse), found.positive_duration],
            [1.0, 160.0 / std::f64::consts::E, 2.0],
        );
        assert!(found.positive_phase_is_over);
    }

    #[test]
    fn a_phase_that_is_cut_short_says_so() {
        let found = figures(4.0, friedlander(80.0, 3.0, 2.0));
        assert_near(
            [found.arrival_time, Some(found.positive_impulse), found.positive_duration],
            [3.0, 80.0 * (-0.5_f64).exp(), 1.0],
        );
        assert!(!found.positive_phase_is_over);
    }

    #[test]
    fn a_wave_too_weak_to_arrive_has_an_impulse_but_no_times() {
        let found = figures(9.0, friedlander(0.5, 3.0, 2.0));
        assert_eq!((found.arrival_time, found.positive_duration), (None, None));
        assert!((found.positive_impulse * std::f64::consts::E - 1.0).abs() < 2e-3);
    }
}
