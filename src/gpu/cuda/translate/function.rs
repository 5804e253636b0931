//! WGSL's functions and statements in C++.

use super::expression::Expressions;
use super::types::Types;
use super::{identifier, untranslatable};
use crate::error::Result;
use wgpu::naga::{self, AtomicFunction, Block, Expression, Handle, Scalar, Statement, TypeInner};

pub fn define(
    types: &Types,
    name: &str,
    function: &naga::Function,
    info: &naga::valid::FunctionInfo,
) -> Result<String> {
    let mut body =
        Body { expressions: Expressions::of(types, function, info), is_in_rolled_loop: false };
    let result =
        function.result.as_ref().map_or(Ok("void".to_owned()), |result| types.name(result.ty))?;
    let arguments = function.arguments.iter().enumerate();
    let arguments = arguments
        .map(|(index, argument)| Ok(format!("{} argument{index}", types.name(argument.ty)?)));
    let mut text = format!(
        "INLINE {result} {name}({}) {{\n",
        arguments.collect::<Result<Vec<_>>>()?.join(", ")
    );
    for (handle, local) in function.local_variables.iter() {
        let value = local.init.map_or(Ok("{}".to_owned()), |init| body.expressions.value(init))?;
        text += &format!("{} local{} = {value};\n", types.name(local.ty)?, handle.index());
    }
    Ok(text + &body.block(&function.body)? + "}\n")
}

struct Body<'a> {
    expressions: Expressions<'a>,
    /// Whether the innermost loop is one that the compiler may not unroll.
    is_in_rolled_loop: bool,
}

impl Body<'_> {
    fn block(&mut self, block: &Block) -> Result<String> {
        block.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&mut self, statement: &Statement) -> Result<String> {
        Ok(match *statement {
            Statement::Emit(ref range) => {
                range.clone().map(|handle| self.evaluate(handle)).collect::<Result<_>>()?
            }
            Statement::Block(ref block) => format!("{{\n{}}}\n", self.block(block)?),
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.expressions.value(condition)?;
                format!(
                    "if ({condition}) {{\n{}}} else {{\n{}}}\n",
                    self.block(accept)?,
                    self.block(reject)?
                )
            }
            Statement::Loop { ref body, ref continuing, break_if: None } => {
                self.repeat(body, continuing)?
            }
            Statement::Break => "break;\n".to_owned(),
            Statement::Continue => "continue;\n".to_owned(),
            Statement::Return { value } => format!("return {};\n", self.expressions.values(value)?),
            Statement::ControlBarrier(_) => "__syncthreads();\n".to_owned(),
            Statement::Store { pointer, value } if self.steps_a_counter(pointer, value) => {
                format!(
                    "{} = Opaque({});\n",
                    self.expressions.value(pointer)?,
                    self.expressions.value(value)?
                )
            }
            Statement::Store { pointer, value } => {
                format!(
                    "{} = {};\n",
                    self.expressions.value(pointer)?,
                    self.expressions.value(value)?
                )
            }
            Statement::Atomic {
                pointer,
                fun: AtomicFunction::Exchange { compare: Some(expected) },
                value,
                result: Some(result),
            } => {
                let Expression::AtomicResult { ty, .. } = *self.expressions.get(result) else {
                    return Err(untranslatable(statement));
                };
                let (ty, arguments) = (
                    self.expressions.types.name(ty)?,
                    self.expressions.values([pointer, expected, value])?,
                );
                self.expressions.keep(result, &format!("CompareExchange<{ty}>(&{arguments})"))
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let name = match fun {
                    AtomicFunction::Add => "atomicAdd",
                    AtomicFunction::Max => "atomicMax",
                    other => return Err(untranslatable(other)),
                };
                self.call(
                    &format!("{name}(&{})", self.expressions.values([pointer, value])?),
                    result,
                )
            }
            Statement::Call { function, ref arguments, result } => {
                let name = identifier(
                    &self.expressions.types.code.module.functions[function].name,
                    function,
                );
                self.call(
                    &format!("{name}({})", self.expressions.values(arguments.iter().copied())?),
                    result,
                )
            }
            ref other => return Err(untranslatable(other)),
        })
    }

    fn repeat(&mut self, body: &Block, continuing: &Block) -> Result<String> {
        // The shaders unroll what pays. More copies would only take registers.
        let is_rolled = !self.has_constant_bound(body);
        let pragma = if is_rolled { "#pragma unroll 1\n" } else { "" };
        let outer = std::mem::replace(&mut self.is_in_rolled_loop, is_rolled);
        let (continuing, body) = (self.block(continuing)?, self.block(body)?);
        self.is_in_rolled_loop = outer;
        Ok(format!("{pragma}for (;; [&] {{\n{continuing}}}()) {{\n{body}}}\n"))
    }

    fn steps_a_counter(&self, pointer: Handle<Expression>, value: Handle<Expression>) -> bool {
        let Self { expressions, is_in_rolled_loop } = self;
        let Expression::Binary { left, .. } = *expressions.get(value) else { return false };
        *is_in_rolled_loop
            && *expressions.get(left) == Expression::Load { pointer }
            && *expressions.type_of(value) == TypeInner::Scalar(Scalar::I32)
    }

    fn evaluate(&mut self, handle: Handle<Expression>) -> Result<String> {
        if self.expressions.type_of(handle).pointer_space().is_some() {
            return Ok(String::new());
        }
        self.expressions.value(handle).map(|value| self.expressions.keep(handle, &value))
    }

    fn call(&mut self, call: &str, result: Option<Handle<Expression>>) -> String {
        result.map_or_else(|| format!("{call};\n"), |result| self.expressions.keep(result, call))
    }

    /// Whether a loop's first test compares its counter with a constant.
    fn has_constant_bound(&self, body: &Block) -> bool {
        let test = body.iter().find_map(|statement| match *statement {
            Statement::If { condition, .. } => Some(self.expressions.get(condition)),
            _ => None,
        });
        let Some(&Expression::Binary { right, .. }) = test else { return false };
        matches!(self.expressions.get(right), Expression::Literal(_) | Expression::Constant(_))
    }
}
