//! Compiles a formula's text by recursive descent.

use super::{Constants, FUNCTIONS, Function, Instruction, unless_nan};
use crate::error::did_you_mean;

const MOST_NESTING: usize = 64;

type Operator = (&'static str, fn(&[f64]) -> f64);

/// Longer symbols come before those that they start with.
const COMPARISONS: [Operator; 6] = [
    ("<=", |a| unless_nan(a, (a[0] <= a[1]).into())),
    (">=", |a| unless_nan(a, (a[0] >= a[1]).into())),
    ("==", |a| unless_nan(a, (a[0] == a[1]).into())),
    ("!=", |a| unless_nan(a, (a[0] != a[1]).into())),
    ("<", |a| unless_nan(a, (a[0] < a[1]).into())),
    (">", |a| unless_nan(a, (a[0] > a[1]).into())),
];
const SUMS: [Operator; 2] = [("+", |a| a[0] + a[1]), ("-", |a| a[0] - a[1])];
const PRODUCTS: [Operator; 2] = [("*", |a| a[0] * a[1]), ("/", |a| a[0] / a[1])];
const POWERS: [Operator; 1] = [("^", |a| libm::pow(a[0], a[1]))];
const SIGNS: [Operator; 2] = [("+", |a| a[0]), ("-", |a| -a[0])];

pub fn starts_name(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

pub fn continues_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub fn compile(
    text: &str,
    variables: &[&str],
    constants: &Constants,
) -> Result<Vec<Instruction>, String> {
    // A formula pasted from a paper has typeset minus signs.
    let text = text.replace('\u{2212}', "-");
    let mut parser =
        Parser { rest: text.trim_start(), variables, constants, nesting: 0, program: Vec::new() };
    parser.comparison()?;
    if parser.rest.is_empty() { Ok(parser.program) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    rest: &'a str,
    variables: &'a [&'a str],
    constants: &'a Constants,
    nesting: usize,
    program: Vec<Instruction>,
}

type Parsed = Result<(), String>;

impl<'a> Parser<'a> {
    /// Comparisons do not chain: `0 < x < 1` would not mean what it says.
    fn comparison(&mut self) -> Parsed {
        self.sum()?;
        self.operation(&COMPARISONS, 2, Self::sum).map(drop)
    }

    fn sum(&mut self) -> Parsed {
        self.product()?;
        while self.operation(&SUMS, 2, Self::product)? {}
        Ok(())
    }

    fn product(&mut self) -> Parsed {
        self.signed_power()?;
        while self.operation(&PRODUCTS, 2, Self::signed_power)? {}
        Ok(())
    }

    /// Every recursion passes through here.
    fn signed_power(&mut self) -> Parsed {
        self.nesting += 1;
        if self.nesting > MOST_NESTING {
            return Err(format!("it is nested more than {MOST_NESTING} deep"));
        }
        if !self.operation(&SIGNS, 1, Self::signed_power)? {
            self.value()?;
            self.operation(&POWERS, 2, Self::signed_power)?;
        }
        self.nesting -= 1;
        Ok(())
    }

    /// If one of `operators` comes next, compiles it with the operand that follows.
    fn operation(
        &mut self,
        operators: &[Operator],
        arity: usize,
        operand: fn(&mut Self) -> Parsed,
    ) -> Result<bool, String> {
        let Some(&(_, apply)) = operators.iter().find(|(symbol, _)| self.accept(symbol)) else {
            return Ok(false);
        };
        operand(self)?;
        self.program.push(Instruction::Call(Function { arity, apply }));
        Ok(true)
    }

    fn value(&mut self) -> Parsed {
        if self.accept("(") {
            self.comparison()?;
            return self.expect(")");
        }
        let instruction = match self.rest.chars().next() {
            Some('0'..='9' | '.') => self.number()?,
            Some(first) if starts_name(first) => self.name()?,
            _ => return Err(self.unexpected()),
        };
        self.program.push(instruction);
        Ok(())
    }

    fn number(&mut self) -> Result<Instruction, String> {
        let mut previous = ' ';
        let word = self.take_while(|next| {
            let in_exponent = matches!(std::mem::replace(&mut previous, next), 'e' | 'E');
            matches!(next, '0'..='9' | '.' | 'e' | 'E') || in_exponent && matches!(next, '+' | '-')
        });
        word.parse().map(Instruction::Number).map_err(|_| format!("`{word}` is not a number"))
    }

    fn name(&mut self) -> Result<Instruction, String> {
        let name = self.take_while(continues_name);
        if let Some(index) = self.variables.iter().position(|variable| *variable == name) {
            Ok(Instruction::Variable(index))
        } else if let Some(&value) = self.constants.get(name) {
            Ok(Instruction::Number(value))
        } else if name == "pi" {
            Ok(Instruction::Number(std::f64::consts::PI))
        } else if let Some(&(_, function)) = FUNCTIONS.iter().find(|(known, _)| *known == name) {
            self.arguments(name, function.arity).map(|()| Instruction::Call(function))
        } else {
            let known = FUNCTIONS
                .iter()
                .map(|(known, _)| *known)
                .chain(self.constants.keys().map(String::as_str));
            Err(format!(
                "`{name}` is not a constant, function or variable here{}",
                did_you_mean(name, known)
            ))
        }
    }

    fn arguments(&mut self, function: &str, arity: usize) -> Parsed {
        self.expect("(")?;
        let mut count = 0;
        while count == 0 || self.accept(",") {
            self.comparison()?;
            count += 1;
        }
        if count != arity {
            return Err(format!("`{function}` takes {arity} argument(s), not {count}"));
        }
        self.expect(")")
    }

    fn take_while(&mut self, mut belongs: impl FnMut(char) -> bool) -> &'a str {
        let (word, rest) =
            self.rest.split_at(self.rest.find(|next| !belongs(next)).unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        word
    }

    fn accept(&mut self, symbol: &str) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, symbol: &str) -> Parsed {
        match (self.accept(symbol), self.rest) {
            (true, _) => Ok(()),
            (false, "") => Err(format!("expected `{symbol}` at its end")),
            (false, rest) => Err(format!("expected `{symbol}` before `{rest:.20}`")),
        }
    }

    fn unexpected(&self) -> String {
        match self.rest {
            "" => "it ends where a value is due".to_owned(),
            rest => format!("there is an unexpected `{rest:.20}`"),
        }
    }
}
