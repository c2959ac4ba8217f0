//! Puts patches in cases, and moves their times out of the clock's way.

use api::{Case, Fake, Root, Scope, Slot, Value};
use ir::{GlobalId, Kind, Reach, Role};

use super::{Factory, samples};

/// The first instants of 1990 and 2099. They compare with the clock in the same way whatever today is.
pub const FAR_TIMES: [i64; 2] = [631_152_000, 4_070_908_800];
/// Today may come to lie on either side of an instant from the day after the usual one until 2080.
const NEAR_TIMES: std::ops::Range<i64> = samples::MOMENT + 86_400..3_471_292_800;
/// In seconds, from a minute to a year.
const DISTANCES: [i64; 9] = [60, 600, 3600, 21_600, 86_400, 259_200, 864_000, 5_184_000, 31_536_000];
/// The words in the name of a number that is an instant.
const TIME_WORDS: &str = "at date deadline epoch exp expire expires expiry millis since time timestamp until";

impl Factory<'_> {
    /// The case, with an ordinary answer for each of these patches that it lacks.
    pub fn patched(&mut self, case: &Case, patches: &[GlobalId]) -> Case {
        let (program, mut case) = (self.scope.program, case.clone());
        for global in patches {
            let declared = &program[*global];
            let answer = |ty| match program.types[ty].role {
                Some(Role::Error | Role::Thrown) => Value::Zero,
                _ => self.present(ty, &declared.name),
            };
            let types = program.types.signature(declared.ty).into_iter().flat_map(ir::Signature::answer);
            let answers = [(String::new(), vec![types.map(answer).collect()])].into();
            case.globals.entry(*global).or_insert(Value::Fake(Fake { id: 0, answers }));
        }
        self.mend(&mut case);
        case
    }

    /// Keeps only the patches that a test may make, each with an answer that the real function might give.
    pub(super) fn mend_patches(&self, case: &mut Case) {
        let (program, catalog) = (self.scope.program, self.scope.catalog);
        let tested = catalog[case.callable].function;
        case.globals.retain(|global, value| {
            let Some(patch) = program.patch(*global) else { return true };
            let (Value::Fake(fake), Some(signature)) = (value, program.types.signature(program[*global].ty))
            else {
                return false;
            };
            let answers = fake.answers.entry(String::new()).or_default();
            if answers.is_empty() {
                answers.push(signature.answer().map(|_| Value::Zero).collect());
            }
            let mut times = answers.iter().filter_map(|answer| instant(answer.first()?));
            if patch.reach == Reach::Varying && !times.by_ref().is_sorted() {
                answers.truncate(1);
            }
            let can_be_missing = |ty| matches!(program.types.kind(ty), Kind::Pointer(_) | Kind::Time);
            let is_missing = signature.results.first().is_some_and(|ty| can_be_missing(*ty))
                && answers.iter().any(|answer| answer.first() == Some(&Value::Zero));
            catalog.patches.contains(global)
                && (patch.function.is_none() || patch.function != tested)
                && !(patch.reach == Reach::Varying && is_missing)
        });
    }
}

/// What a patch costs for giving nothing where an object is due, which makes a poor example.
pub(super) fn penalty(scope: Scope, global: GlobalId, value: &Value) -> u32 {
    let (types, Value::Fake(fake)) = (&scope.program.types, value) else { return 0 };
    let result = types.signature(scope.program[global].ty).and_then(|signature| signature.results.first());
    let is_object = result.is_some_and(|ty| {
        matches!(types.kind(*ty), Kind::Pointer(_) | Kind::Interface) && types[*ty].role != Some(Role::Error)
    });
    let is_blank = fake.answers.values().flatten().flatten().all(|value| *value == Value::Zero);
    25 * u32::from(scope.catalog.patches.contains(&global) && is_object && is_blank)
}

fn instant(value: &Value) -> Option<(i64, u32)> {
    match value {
        Value::Pointer(inner) => instant(inner),
        Value::Time { seconds, nanos, .. } => Some((*seconds, *nanos)),
        _ => None,
    }
}

/// The places of the case's instants, those that are numbers included.
pub fn time_slots<'a>(scope: Scope<'a>, case: &Case) -> Vec<Slot<'a>> {
    let types = &scope.program.types;
    let is_time = |slot: &Slot| match types.kind(slot.ty) {
        Kind::Time => true,
        Kind::Int { bits: 64, .. } if types[slot.ty].role.is_none() => {
            samples::words_in(slot.name).iter().any(|word| TIME_WORDS.split(' ').any(|it| it == word))
        }
        _ => false,
    };
    scope.slots(case).into_iter().filter(is_time).collect()
}

/// A case whose times were chosen by the real clock, moved to the usual day, with its patched clock at each of
/// several distances from them.
pub fn around_usual_time(scope: Scope, patched: &Case) -> Vec<Case> {
    let is_clock =
        |slot: &Slot| matches!(slot.place.root, Root::Global(it) if scope.catalog.patches.contains(&it));
    let (clocks, others): (Vec<_>, Vec<_>) = time_slots(scope, patched).into_iter().partition(is_clock);
    let (mut moved, mut first) = (patched.clone(), None);
    for slot in others.iter().filter(|slot| is_near_time(patched.at(&slot.place))) {
        if let Some(Value::Time { seconds, nanos, .. }) = moved.at_mut(&slot.place) {
            (*seconds, *nanos) = (samples::MOMENT + *seconds - *first.get_or_insert(*seconds), 0);
        }
    }
    let at_distance = |distance: i64| {
        let mut case = moved.clone();
        for slot in &clocks {
            case.set(&slot.place, spellings(scope, slot, samples::MOMENT + distance).swap_remove(0));
        }
        case
    };
    let distances = DISTANCES.into_iter().flat_map(|distance| [distance, -distance]);
    distances.filter(|_| first.is_some() && !clocks.is_empty()).map(at_distance).collect()
}

/// An instant as the values that the place may hold: a number counts seconds or milliseconds.
pub fn spellings(scope: Scope, slot: &Slot, seconds: i64) -> Vec<Value> {
    match scope.program.types.kind(slot.ty) {
        Kind::Time => vec![Value::Time { seconds, nanos: 0, offset: 0 }],
        _ => [1, 1000].map(|unit| Value::Int(i128::from(seconds) * unit)).into(),
    }
}

/// Whether it is an instant that the clock may have passed on one day and not on another.
pub fn is_near_time(value: &Value) -> bool {
    match value {
        Value::Time { seconds, .. } => NEAR_TIMES.contains(seconds),
        Value::Int(number) => {
            [1, 1000].iter().any(|unit| i64::try_from(number / unit).is_ok_and(|it| NEAR_TIMES.contains(&it)))
        }
        _ => false,
    }
}
