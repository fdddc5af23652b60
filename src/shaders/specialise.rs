//! Cuts the code behind switches that are off out of a shader, before a driver sees it.
//!
//! A driver would drop that code too, but only after it has inlined every call in it, which is most of its work.

use rustc_hash::{FxHashMap, FxHashSet};
use wgpu::naga::{
    self, Arena, Block, Expression, Function, Handle, Literal, LocalVariable, Module, Override, Statement,
    UnaryOperator,
};

/// The shader for a pipeline in which each `override` of type `bool` is as `switch` says, by its name.
pub(crate) fn specialised(mut module: Module, switch: impl Fn(&str) -> Option<bool>) -> Module {
    let switches = module.overrides.iter().filter_map(|(handle, it)| Some((handle, switch(it.name.as_ref()?)?)));
    let mut known = Known { switches: switches.collect(), results: FxHashMap::default() };
    // A function comes after all that it calls.
    for (handle, function) in module.functions.iter_mut() {
        let result = prune_function(function, &known);
        known.results.extend(result.map(|result| (handle, result)));
    }
    for entry_point in &mut module.entry_points {
        prune_function(&mut entry_point.function, &known);
    }
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    module
}

struct Known {
    switches: FxHashMap<Handle<Override>, bool>,
    /// Of the functions that can give only one answer.
    results: FxHashMap<Handle<Function>, bool>,
}

/// Returns the function's answer, if it has only one.
fn prune_function(function: &mut Function, known: &Known) -> Option<bool> {
    let Function { expressions, local_variables, named_expressions, body, .. } = function;
    let (stores, emitted, returns) = Default::default();
    let mut pruner = Pruner { known, expressions, local_variables, stores, emitted, returns };
    pruner.prune(body);
    // A name would keep an expression whose statement is gone. The rest stay, as Metal needs some `let`s to unpack vectors.
    named_expressions.retain(|expression, _| pruner.emitted.contains(expression));
    pruner.returns.into_iter().reduce(agreed)?
}

fn agreed(one: Option<bool>, other: Option<bool>) -> Option<bool> {
    one.filter(|_| one == other)
}

struct Pruner<'a> {
    known: &'a Known,
    expressions: &'a Arena<Expression>,
    local_variables: &'a Arena<LocalVariable>,
    /// naga turns `&&` and `||` into an `if` that stores to a nameless variable, which is only read after it.
    stores: FxHashMap<Handle<LocalVariable>, Option<bool>>,
    emitted: FxHashSet<Handle<Expression>>,
    returns: Vec<Option<bool>>,
}

impl Pruner<'_> {
    fn value_of(&self, expression: Handle<Expression>) -> Option<bool> {
        match self.expressions[expression] {
            Expression::Literal(Literal::Bool(value)) => Some(value),
            Expression::Override(switch) => self.known.switches.get(&switch).copied(),
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => self.value_of(expr).map(|value| !value),
            Expression::CallResult(function) => self.known.results.get(&function).copied(),
            Expression::Load { pointer } => *self.stores.get(&self.nameless_variable(pointer)?)?,
            _ => None,
        }
    }

    fn nameless_variable(&self, pointer: Handle<Expression>) -> Option<Handle<LocalVariable>> {
        let Expression::LocalVariable(variable) = self.expressions[pointer] else { return None };
        self.local_variables[variable].name.is_none().then_some(variable)
    }

    fn prune(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            match &mut statement {
                Statement::If { condition, accept, reject } if let Some(holds) = self.value_of(*condition) => {
                    let taken = if holds { accept } else { reject };
                    self.prune(taken);
                    block.append(taken);
                }
                other => {
                    self.visit(other);
                    block.push(statement, span);
                }
            }
            if block.last().is_some_and(Statement::is_terminator) {
                break;
            }
        }
    }

    fn visit(&mut self, statement: &mut Statement) {
        match statement {
            Statement::Emit(expressions) => self.emitted.extend(expressions.clone()),
            Statement::Block(block) => self.prune(block),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                self.prune(first);
                self.prune(second);
            }
            Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| self.prune(&mut case.body)),
            Statement::Return { value } => self.returns.push(value.and_then(|value| self.value_of(value))),
            &mut Statement::Store { pointer, value } if let Some(variable) = self.nameless_variable(pointer) => {
                let value = self.value_of(value);
                self.stores.entry(variable).and_modify(|known| *known = agreed(*known, value)).or_insert(value);
            }
            _ => {}
        }
    }
}
