//! WGSL's expressions in C++. A pointer is written as the place that it points to.

use super::types::{Types, member_name, scalar_name};
use super::{identifier, untranslatable};
use crate::error::Result;
use itertools::Itertools;
use std::collections::HashSet;
use wgpu::naga::valid::FunctionInfo;
use wgpu::naga::{
    self, AddressSpace, BinaryOperator, Expression, Handle, Literal, Scalar, StorageAccess,
    TypeInner, UnaryOperator,
};

/// Those of one function, or of the module's constants.
pub struct Expressions<'a> {
    pub types: &'a Types<'a>,
    function: Option<(&'a naga::Function, &'a FunctionInfo)>,
    /// Those whose value is in a variable already.
    evaluated: HashSet<Handle<Expression>>,
}

impl<'a> Expressions<'a> {
    pub fn global(types: &'a Types) -> Self {
        Self { types, function: None, evaluated: HashSet::new() }
    }

    pub fn of(types: &'a Types, function: &'a naga::Function, info: &'a FunctionInfo) -> Self {
        Self { function: Some((function, info)), ..Self::global(types) }
    }

    pub fn get(&self, handle: Handle<Expression>) -> &'a Expression {
        let global = &self.types.code.module.global_expressions;
        &self.function.map_or(global, |(function, _)| &function.expressions)[handle]
    }

    pub fn type_of(&self, handle: Handle<Expression>) -> &'a TypeInner {
        let code = self.types.code;
        let ty = self.function.map_or_else(|| &code.info[handle], |(_, info)| &info[handle].ty);
        ty.inner_with(&code.module.types)
    }

    /// A statement that keeps `value` as that of the expression.
    pub fn keep(&mut self, handle: Handle<Expression>, value: &str) -> String {
        self.evaluated.insert(handle);
        format!("const auto e{} = {value};\n", handle.index())
    }

    pub fn values(&self, handles: impl IntoIterator<Item = Handle<Expression>>) -> Result<String> {
        Ok(handles
            .into_iter()
            .map(|handle| self.value(handle))
            .collect::<Result<Vec<_>>>()?
            .join(", "))
    }

    pub fn value(&self, handle: Handle<Expression>) -> Result<String> {
        if self.evaluated.contains(&handle) {
            return Ok(format!("e{}", handle.index()));
        }
        let (module, value) = (&self.types.code.module, |handle| self.value(handle));
        Ok(match *self.get(handle) {
            Expression::Literal(literal) => literal_value(literal)?,
            Expression::Constant(constant) => {
                Self::global(self.types).value(module.constants[constant].init)?
            }
            Expression::ZeroValue(ty) => self.types.name(ty)? + "{}",
            Expression::Compose { ty, ref components } => self.compose(ty, components)?,
            Expression::Splat { size, value: scalar } => {
                format!("Splat<{}>({})", size as u8, value(scalar)?)
            }
            Expression::Swizzle { size, vector, pattern } => {
                let scalar = scalar_name(self.type_of(vector).scalar().expect("it is a vector"));
                let components = self
                    .components(vector, pattern[..size as usize].iter().map(|&axis| axis as u8))?;
                format!("vec<{scalar}, {}>{{{{{components}}}}}", size as u8)
            }
            Expression::Access { base, index } => self.element(base, &value(index)?)?,
            Expression::AccessIndex { base, index } => match self.pointee(base) {
                TypeInner::Struct { members, .. } => {
                    format!("{}.{}", value(base)?, member_name(&members[index as usize]))
                }
                _ => self.element(base, &index.to_string())?,
            },
            Expression::FunctionArgument(index) => format!("argument{index}"),
            Expression::GlobalVariable(global) => {
                identifier(&module.global_variables[global].name, global)
            }
            Expression::LocalVariable(local) => format!("local{}", local.index()),
            Expression::Load { pointer } if self.takes_hint(pointer) => {
                format!("{:?}Load({})", self.types.code.hints.loads, value(pointer)?)
            }
            Expression::Load { pointer } => value(pointer)?,
            Expression::Unary { op, expr } => format!("({}{})", unary_sign(op), value(expr)?),
            _ if let Some(divisor) = self.reciprocal_of(handle) => {
                format!("Reciprocal({})", value(divisor)?)
            }
            _ if let Some(operands) = self.contracted(handle)? => {
                format!("MultiplyAdd({operands})")
            }
            Expression::Binary { op, left, right } => {
                // C++ would make an int of two bools.
                let cast = if *self.type_of(handle) == TypeInner::Scalar(Scalar::BOOL) {
                    "bool"
                } else {
                    ""
                };
                format!("{cast}({} {} {})", value(left)?, binary_sign(op), value(right)?)
            }
            Expression::Select { condition, accept, reject } => {
                format!("Select({})", self.values([reject, accept, condition])?)
            }
            Expression::Relational { fun, argument } => format!("{fun:?}({})", value(argument)?),
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                format!(
                    "{fun:?}({})",
                    self.values([Some(arg), arg1, arg2, arg3].into_iter().flatten())?
                )
            }
            Expression::As { expr, target } => {
                format!("Convert<{}>({})", scalar_name(target), value(expr)?)
            }
            Expression::Bitcast { expr, ty } => {
                format!("Bitcast<{}>({})", self.types.name(ty)?, value(expr)?)
            }
            ref other => return Err(untranslatable(other)),
        })
    }

    /// Whether this points to one of the reals of a buffer that is only read.
    fn takes_hint(&self, pointer: Handle<Expression>) -> bool {
        let read_only = AddressSpace::Storage { access: StorageAccess::LOAD };
        self.type_of(pointer).pointer_space() == Some(read_only)
            && matches!(self.get(pointer), Expression::Access { .. })
            && matches!(self.pointee(pointer), &TypeInner::Scalar(Scalar::F32 | Scalar::F64))
    }

    /// For a real sum or difference with a product in it: the factors, and what is added to them. No
    /// other is contracted, so a function rounds alike wherever it is called.
    fn contracted(&self, handle: Handle<Expression>) -> Result<Option<String>> {
        let (sign, left, right) = match *self.get(handle) {
            Expression::Binary { op: BinaryOperator::Add, left, right } => ("", left, right),
            Expression::Binary { op: BinaryOperator::Subtract, left, right } => ("-", left, right),
            _ => return Ok(None),
        };
        let is_real = self.type_of(handle).scalar_kind() == Some(naga::ScalarKind::Float);
        let factors = |term| match *self.get(term) {
            Expression::Binary { op: BinaryOperator::Multiply, left, right } if is_real => {
                Some([left, right])
            }
            _ => None,
        };
        Ok(match (factors(left), factors(right)) {
            (_, Some(factors)) => {
                Some(format!("{sign}{}, {}", self.values(factors)?, self.value(left)?))
            }
            (Some(factors), _) => {
                Some(format!("{}, {sign}{}", self.values(factors)?, self.value(right)?))
            }
            _ => None,
        })
    }

    /// The `x` of `1.0f / x`, or that of `f64(1.0f / f32(x))`.
    fn reciprocal_of(&self, handle: Handle<Expression>) -> Option<Handle<Expression>> {
        let is = |handle, scalar| *self.type_of(handle) == TypeInner::Scalar(scalar);
        match *self.get(handle) {
            Expression::Binary { op: BinaryOperator::Divide, left, right } => {
                let is_one = *self.get(left) == Expression::Literal(Literal::F32(1.0));
                (is_one && is(right, Scalar::F32)).then_some(right)
            }
            Expression::As { expr, target: Scalar::F64 } => {
                match *self.get(self.reciprocal_of(expr)?) {
                    Expression::As { expr: wide, .. } => is(wide, Scalar::F64).then_some(wide),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn pointee(&self, handle: Handle<Expression>) -> &'a TypeInner {
        match self.type_of(handle) {
            TypeInner::Pointer { base, .. } => &self.types.code.module.types[*base].inner,
            other => other,
        }
    }

    fn element(&self, base: Handle<Expression>, index: &str) -> Result<String> {
        let whole = self.value(base)?;
        Ok(match self.pointee(base) {
            TypeInner::Array { .. } => format!("{whole}.e[{index}].v"),
            _ => format!("{whole}[{index}]"),
        })
    }

    fn components(
        &self,
        vector: Handle<Expression>,
        axes: impl Iterator<Item = u8>,
    ) -> Result<String> {
        let vector = self.value(vector)?;
        Ok(axes.map(|axis| format!("{vector}.e[{axis}]")).join(", "))
    }

    fn compose(&self, ty: Handle<naga::Type>, parts: &[Handle<Expression>]) -> Result<String> {
        let whole = &self.types.code.module.types[ty].inner;
        let part = |&part: &Handle<Expression>| match (whole, self.type_of(part)) {
            (TypeInner::Vector { .. }, &TypeInner::Vector { size, .. }) => {
                self.components(part, 0..size as u8)
            }
            (TypeInner::Array { .. }, _) => self.value(part).map(|value| format!("{{{value}}}")),
            _ => self.value(part),
        };
        let (name, parts) =
            (self.types.name(ty)?, parts.iter().map(part).collect::<Result<Vec<_>>>()?.join(", "));
        Ok(match whole {
            TypeInner::Struct { .. } => format!("{name}{{{parts}}}"),
            _ => format!("{name}{{{{{parts}}}}}"),
        })
    }
}

fn literal_value(literal: Literal) -> Result<String> {
    Ok(match literal {
        Literal::F64(value) => format!("({value:?})"),
        Literal::F32(value) => format!("({value:?}f)"),
        Literal::I32(value) => format!("i32({value})"),
        Literal::U32(value) => format!("{value}u"),
        Literal::I64(value) => format!("i64({}ull)", value as u64),
        Literal::U64(value) => format!("{value}ull"),
        Literal::Bool(value) => value.to_string(),
        other => return Err(untranslatable(other)),
    })
}

fn unary_sign(operator: UnaryOperator) -> &'static str {
    match operator {
        UnaryOperator::Negate => "-",
        UnaryOperator::LogicalNot => "!",
        UnaryOperator::BitwiseNot => "~",
    }
}

fn binary_sign(operator: BinaryOperator) -> &'static str {
    match operator {
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Modulo => "%",
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "!=",
        BinaryOperator::Less => "<",
        BinaryOperator::LessEqual => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterEqual => ">=",
        BinaryOperator::And => "&",
        BinaryOperator::ExclusiveOr => "^",
        BinaryOperator::InclusiveOr => "|",
        BinaryOperator::LogicalAnd => "&&",
        BinaryOperator::LogicalOr => "||",
        BinaryOperator::ShiftLeft => "<<",
        BinaryOperator::ShiftRight => ">>",
    }
}
