//! The operators: how tightly each binds, which operands it takes, and the steps that it becomes.

use super::lexer::Token;
use super::operand::{Collation, Operand, Sort};
use super::parser::Parser;
use super::waiting::{Action, Level, Waiting};
use crate::Result;
use crate::rules::Type;
use crate::rules::evaluation::{Operation, Operator, Step, Test};

impl Parser<'_> {
    /// Reads a run of `NOT`s or signs, and says whether it did. The sign of a number is left to it.
    #[inline(never)]
    pub(super) fn prefix(&mut self) -> Result<bool> {
        let (first, is_not) = (self.here(), self.lexer.token == Token::Not);
        let mut times = 0;
        loop {
            match self.lexer.token {
                Token::Not if is_not => times = times % 2 + 1,
                Token::Minus if !is_not && self.lexer.peek() != Token::Number => {
                    times = times % 2 + 1
                }
                Token::Plus if !is_not => {}
                _ => break,
            }
            self.lexer.advance();
        }
        if times > 0 {
            let (level, operation) = if is_not {
                (Level::Not, Operation::Not)
            } else {
                (Level::Sign, Operation::Negate)
            };
            self.wait(Waiting { level, first, action: Action::Prefix { operation, times } })?;
        }
        Ok(self.here().offset > first.offset)
    }

    /// The level of the next token, if it is an operator. No name can follow an operand, so these
    /// words need not be reserved.
    #[inline(always)]
    pub(super) fn next_level(&self) -> Option<Level> {
        Some(match self.lexer.token {
            Token::Or => Level::Or,
            Token::And => Level::And,
            Token::Not | Token::Between | Token::In | Token::Is => Level::Equality,
            Token::Test(Operator::Eq | Operator::Ne) => Level::Equality,
            Token::Test(Operator::Lt | Operator::Le | Operator::Gt | Operator::Ge) => Level::Order,
            Token::Test(_) => Level::Containment,
            Token::Plus | Token::Minus => Level::Sum,
            Token::Product(_) => Level::Product,
            Token::Name if self.lexer.is_word(&["LIKE", "GLOB", "ISNULL", "NOTNULL"]) => {
                Level::Equality
            }
            Token::Name if self.lexer.is_word(&["COLLATE"]) => Level::Collate,
            _ => return None,
        })
    }

    /// Reads the operator after an operand. A suffix gives the result, and an infix is left waiting.
    #[inline(never)]
    pub(super) fn suffix_or_infix(
        &mut self,
        mut first: Operand,
        level: Level,
    ) -> Result<Option<Operand>> {
        let is_negated = self.lexer.accept(Token::Not);
        let lexeme = self.lexer.advance();
        let test = |operator| Action::Test { operator, is_negated };
        let action = match lexeme.token {
            Token::In => {
                return self.in_list(first).and_then(|it| self.negate_if(is_negated, it)).map(Some);
            }
            Token::Between => {
                let subject = self.subject(first);
                let low = self.nested_part(|parser| parser.expression_from(Level::Not))?;
                self.lexer.expect(Token::And, "AND")?;
                first = self.test_subject(subject, 1, Operator::Ge, low)?;
                Action::Between { subject, is_negated }
            }
            Token::Null => return self.null_test(first, true).map(Some),
            _ if lexeme.is_word("LIKE") => test(Operator::Like),
            _ if lexeme.is_word("GLOB") => test(Operator::Glob),
            _ if is_negated => return Err(lexeme.unexpected("BETWEEN, IN, LIKE, GLOB or NULL")),
            Token::Test(operator) => test(operator),
            Token::And | Token::Or => {
                self.count_conditions(1)?;
                Action::Infix(if level == Level::And { Operation::And } else { Operation::Or })
            }
            Token::Plus => Action::Infix(Operation::Add),
            Token::Minus => Action::Infix(Operation::Subtract),
            Token::Product(operation) => Action::Infix(operation),
            Token::Is => Action::Test { operator: Operator::Is, is_negated: self.is_not()? },
            _ if level == Level::Collate => {
                let stated = Some(self.lexer.collation()?);
                return Ok(Some(Operand {
                    collation: Collation { stated, ..first.collation },
                    ..first
                }));
            }
            _ => return self.null_test(first, lexeme.is_word("NOTNULL")).map(Some),
        };
        if let Action::Test { operator, is_negated } = action
            && operator != Operator::Is
            && self.lexer.token == Token::Name
            && self.lexer.is_word(&["ANY", "SOME", "ALL"])
            && self.lexer.peek() == Token::Open
        {
            return self.quantified(first, operator, is_negated).map(Some);
        }
        self.wait(Waiting { level, first, action }).map(|()| None)
    }

    /// Reads what may follow `IS`, and says whether it negates.
    fn is_not(&mut self) -> Result<bool> {
        let has_not = self.lexer.accept(Token::Not);
        let is_distinct =
            self.lexer.is_word(&["DISTINCT"]) && self.schema.find(b"DISTINCT").is_none();
        if is_distinct {
            self.lexer.advance();
            self.lexer.expect_word("FROM")?;
        }
        Ok(has_not != is_distinct)
    }

    /// Gives a waiting operator its last operand.
    #[inline(never)]
    pub(super) fn finish(
        &mut self,
        Waiting { level, first, action }: Waiting,
        last: Operand,
    ) -> Result<Operand> {
        let taker = if level <= Level::Not { "a condition" } else { "used in arithmetic" };
        match action {
            Action::Prefix { operation, times } => {
                self.require(last, Sort::Number, taker)?;
                (0..times).try_fold(last, |_, _| self.combine(operation, first, last))
            }
            Action::Infix(operation) => {
                self.require(first, Sort::Number, taker)?;
                self.require(last, Sort::Number, taker)?;
                self.combine(operation, first, last)
            }
            Action::Test { operator, is_negated } => {
                let mut test = Test::from(operator);
                if operator == Operator::Like && self.lexer.accept_word("ESCAPE") {
                    test.escape = Some(self.escape()?);
                }
                let is_truth = self.tree.step(last.root).operation == Operation::Boolean;
                let result = match operator {
                    Operator::Is if is_truth => self.truth_test(first)?,
                    _ => self.test(test, first, last)?,
                };
                self.negate_if(is_negated, result)
            }
            Action::Between { subject, is_negated } => {
                let high = self.test_subject(subject, 2, Operator::Le, last)?;
                let both = self.combine(Operation::And, first, high)?;
                self.release(subject, both).and_then(|it| self.negate_if(is_negated, it))
            }
        }
    }

    /// Tests the two latest expressions.
    #[inline(always)]
    pub(super) fn test(&mut self, test: Test, left: Operand, right: Operand) -> Result<Operand> {
        let test = self.suit(test, left, right)?;
        self.combine(test.step(Operation::Test), left, right)
    }

    /// Sees that a test takes two operands, and gives it their collation.
    #[inline(always)]
    pub(super) fn suit(&mut self, test: Test, left: Operand, right: Operand) -> Result<Test> {
        // This comes before a pattern could be read as a time or an address.
        if matches!(test.operator, Operator::Like | Operator::Glob) {
            [left, right]
                .into_iter()
                .try_for_each(|it| self.require(it, Sort::Text, "matched with a pattern"))?;
        }
        let sort = left.unify(right, self.tree, self.schema)?;
        let is_comparison = test.operator.opposite().is_some() || test.operator == Operator::Is;
        if !is_comparison || left.is_list || right.is_list {
            self.suit_other(test.operator, sort, left, right)?;
        }
        let is_caseless = sort == Sort::Text && left.collation.is_caseless_beside(right.collation);
        Ok(Test { is_caseless, ..test })
    }

    #[inline(never)]
    fn suit_other(
        &mut self,
        operator: Operator,
        sort: Sort,
        left: Operand,
        right: Operand,
    ) -> Result<()> {
        let list = [left, right].into_iter().find(|operand| operand.is_list);
        // Planning gives each member that a list must hold a condition.
        for step in [left, right].map(|operand| self.tree.step(operand.root)) {
            if step.operation == Operation::List
                && matches!(operator, Operator::Within | Operator::Holds)
            {
                self.count_conditions(step.members().len())?;
            }
        }
        match operator {
            Operator::Like | Operator::Glob => Ok(()),
            Operator::Is if left.is_null() || right.is_null() => Ok(()),
            Operator::Within | Operator::Holds | Operator::Overlaps if list.is_some() => {
                let are_lists = [left, right].iter().all(|it| it.is_list || it.is_null());
                are_lists
                    .then_some(())
                    .ok_or_else(|| left.mismatch(right, (self.tree, self.schema)))
            }
            _ => {
                match list {
                    Some(list) => Err(list
                        .unsuited("compared whole: use ANY, && or @>", (self.tree, self.schema))),
                    None if sort == Sort::Inet => Ok(()),
                    None => [left, right]
                        .into_iter()
                        .try_for_each(|it| self.require(it, Sort::Inet, "a network")),
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn negate_if(&mut self, negate: bool, operand: Operand) -> Result<Operand> {
        if negate { self.emit(Operation::Not, operand, Sort::Number) } else { Ok(operand) }
    }

    fn null_test(&mut self, operand: Operand, is_negated: bool) -> Result<Operand> {
        let null = self.emit(Operation::Null, self.here(), Sort::Null)?;
        let result = self.test(Operator::Is.into(), operand, null)?;
        self.negate_if(is_negated, result)
    }

    /// Any number but 0 `IS TRUE`, so it is first made 0 or 1. A `BOOLEAN` is that already.
    fn truth_test(&mut self, mut operand: Operand) -> Result<Operand> {
        self.require(operand, Sort::Number, "true or false")?;
        let (truth, step) = (self.tree.pop().argument as i64, self.tree.step(operand.root));
        let is_boolean =
            step.operation.is_load() && self.schema.types[step.argument as usize] == Type::Boolean;
        operand = self.negate_if(!is_boolean, operand)?;
        let wanted =
            self.emit(Step::integer(truth ^ i64::from(!is_boolean)), self.here(), Sort::Number)?;
        self.test(Operator::Is.into(), operand, wanted)
    }
}
