//! What operators apply to: literals, attributes, calls and brackets.
//!
//! Where a word could be an attribute of the schema, it is. So no new word is reserved.

use super::lexer::{Lexeme, Token};
use super::operand::{Collation, Operand, Sort};
use super::parser::Parser;
use super::type_names::{cast_target, declared_type};
use crate::rules::Type;
use crate::rules::evaluation::{Operation, Operator, Step, Test};
use crate::rules::values::{Number, Text};
use crate::{ErrorKind, Result};

/// Finishes a call, given its first argument.
type Call = fn(&mut Parser, Operand) -> Result<Operand>;

const FUNCTIONS: [(&str, Call); 9] = [
    ("abs", |parser, it| parser.apply(Operation::Abs, it, [Sort::Number; 2], "given to abs")),
    ("lower", |parser, it| parser.apply(Operation::Lower, it, [Sort::Text; 2], "given to lower")),
    ("upper", |parser, it| parser.apply(Operation::Upper, it, [Sort::Text; 2], "given to upper")),
    ("length", |parser, it| {
        parser.apply(Operation::Length, it, [Sort::Text, Sort::Number], "given to length")
    }),
    ("cardinality", |parser, it| parser.cardinality(it)),
    ("coalesce", |parser, it| parser.coalesce(it)),
    ("ifnull", |parser, it| parser.coalesce(it)),
    ("nullif", |parser, it| parser.null_if(it)),
    ("CAST", |parser, it| parser.cast(it)),
];

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn atom(&mut self) -> Result<Operand> {
        match self.lexer.token {
            Token::Open => self.parenthesised(),
            Token::Name | Token::QuotedName => self.named(),
            _ => self.literal(),
        }
    }

    #[inline(always)]
    pub(super) fn parenthesised(&mut self) -> Result<Operand> {
        self.nested(|parser| {
            let offset = parser.lexer.advance().offset as u32;
            let inside = parser.expression()?;
            parser.lexer.expect(Token::Close, "an operator or `)`")?;
            Ok(Operand { offset, ..inside })
        })
    }

    #[inline(never)]
    fn literal(&mut self) -> Result<Operand> {
        let start = self.here();
        let is_negative = self.lexer.accept(Token::Minus);
        let lexeme = self.lexer.advance();
        let (step, sort) = match lexeme.token {
            Token::Number => (Number::read(lexeme.source, is_negative).into(), Sort::Number),
            _ if is_negative => return Err(lexeme.unexpected("a number")),
            Token::Text => {
                let text = Text::new(lexeme.meaning(&mut self.tree.scratch)?);
                (Step::text(text, &mut self.tree.pool)?, Sort::Text)
            }
            Token::Null => (Operation::Null.into(), Sort::Null),
            _ => return Err(lexeme.unexpected("an expression")),
        };
        let literal = self.emit(step, start, sort)?;
        if self.lexer.accept(Token::Cast) { self.typed(literal) } else { Ok(literal) }
    }

    /// Reads the type after `::`.
    #[cold]
    fn typed(&mut self, literal: Operand) -> Result<Operand> {
        let name = self.lexer.next();
        match declared_type(&mut self.lexer) {
            Ok(kind @ (Type::Timestamp | Type::Inet)) => self.read_as(Sort::of(kind), literal),
            _ => Err(name.unexpected("TIMESTAMP or INET (CAST takes other types)")),
        }
    }

    #[inline(never)]
    fn named(&mut self) -> Result<Operand> {
        let (start, name) = (self.here(), self.lexer.advance());
        let attribute = match self.lexer.token {
            Token::Open | Token::OpenList | Token::Text if name.token == Token::Name => None,
            _ => self.schema.find(name.meaning(&mut self.tree.scratch)?),
        };
        let Some(attribute) = attribute else { return self.other_named(start, name) };
        let kind = self.schema.types[usize::from(attribute)];
        let operation = match kind {
            Type::Integer | Type::Boolean | Type::Timestamp => Operation::LoadInteger,
            Type::Real => Operation::LoadReal,
            Type::Text | Type::Inet => Operation::LoadValue,
            _ => Operation::LoadList,
        };
        let operand =
            self.emit(Step { operation, argument: attribute.into() }, start, Sort::of(kind))?;
        let collation =
            Collation { stated: None, declared: Some(self.schema.is_caseless(attribute)) };
        Ok(Operand { is_list: operation == Operation::LoadList, collation, ..operand })
    }

    #[inline(never)]
    fn other_named(&mut self, start: Operand, name: Lexeme) -> Result<Operand> {
        match self.lexer.token {
            _ if name.is_word("CASE") => self.nested(|parser| parser.case(start)),
            Token::Open if name.token == Token::Name => self.nested(|parser| {
                parser.lexer.advance();
                let result = parser.call(name)?;
                parser.lexer.expect(Token::Close, "an operator or `)`")?;
                Ok(Operand { offset: start.offset, ..result })
            }),
            Token::OpenList if name.is_word("ARRAY") => self.nested(|parser| parser.array(start)),
            Token::Text if name.is_word("TIMESTAMP") || name.is_word("TIMESTAMPTZ") => {
                self.literal().and_then(|text| self.read_as(Sort::Timestamp, text))
            }
            Token::Text if name.is_word("INET") => {
                self.literal().and_then(|it| self.read_as(Sort::Inet, it))
            }
            _ if name.is_word("TRUE") || name.is_word("FALSE") => {
                let argument = name.is_word("TRUE").into();
                self.emit(Step { operation: Operation::Boolean, argument }, start, Sort::Number)
            }
            Token::Text | Token::OpenList if self.schema.find(name.source).is_some() => {
                Err(self.lexer.next().unexpected("an operator"))
            }
            Token::Text => Err(name.unexpected("TIMESTAMP or INET before a text")),
            _ => {
                let hint = if name.token == Token::QuotedName {
                    " (text takes single quotes)"
                } else {
                    ""
                };
                Err(name.error(ErrorKind::Syntax, format_args!("unknown attribute {name}{hint}")))
            }
        }
    }

    /// Reads a function's arguments.
    #[inline(always)]
    fn call(&mut self, name: Lexeme) -> Result<Operand> {
        let Some(&(_, rest)) = FUNCTIONS.iter().find(|function| name.is_word(function.0)) else {
            return Err(name.error(ErrorKind::Syntax, format_args!("unknown function {name}")));
        };
        self.expression().and_then(|first| rest(self, first))
    }

    /// Applies a function of one argument.
    fn apply(
        &mut self,
        operation: Operation,
        argument: Operand,
        [takes, gives]: [Sort; 2],
        taker: &str,
    ) -> Result<Operand> {
        self.require(argument, takes, taker)?;
        self.emit(
            operation,
            Operand { collation: argument.collation.joined(Collation::default()), ..argument },
            gives,
        )
    }

    fn cardinality(&mut self, list: Operand) -> Result<Operand> {
        if !list.is_list && !list.is_null() {
            return Err(list.unsuited("given to cardinality", (self.tree, self.schema)));
        }
        self.combine(Operation::Length, list, list)
    }

    #[inline(never)]
    fn coalesce(&mut self, mut all: Operand) -> Result<Operand> {
        self.lexer.expect(Token::Comma, "a comma")?;
        loop {
            let next = self.expression()?;
            let Operand { sort, is_list, .. } = self.alternative(Some(all), next)?;
            all = Operand { sort, is_list, ..self.combine(Operation::Coalesce, all, next)? };
            if !self.lexer.accept(Token::Comma) {
                return Ok(all);
            }
        }
    }

    #[inline(never)]
    fn null_if(&mut self, left: Operand) -> Result<Operand> {
        self.lexer.expect(Token::Comma, "a comma")?;
        let right = self.expression()?;
        let sort = left.unify(right, self.tree, self.schema)?;
        let test =
            self.suit(Operator::Eq.into(), Operand { sort, ..left }, Operand { sort, ..right })?;
        // Unlike a comparison, it takes whichever collation its first argument has.
        let own = |operand: Operand| operand.collation.stated.or(operand.collation.declared);
        let test = Test { is_caseless: own(left).or(own(right)) == Some(true), ..test };
        Ok(Operand { sort, ..self.combine(test.step(Operation::NullIf), left, right)? })
    }

    #[inline(never)]
    fn cast(&mut self, operand: Operand) -> Result<Operand> {
        self.lexer.expect_word("AS")?;
        match cast_target(&mut self.lexer)? {
            (sort, None) => self.read_as(sort, operand),
            (sort, Some(operation)) if operand.is(Sort::Number) || operand.is(Sort::Text) => {
                self.emit(operation, operand, sort)
            }
            _ => Err(operand.unsuited("cast to text or a number", (self.tree, self.schema))),
        }
    }

    /// Makes a time or an address of a literal.
    fn read_as(&mut self, sort: Sort, operand: Operand) -> Result<Operand> {
        if operand.is(sort) || (!operand.is_list && operand.convert(sort, self.tree)?) {
            return Ok(Operand { sort, ..operand });
        }
        Err(operand.fault(format_args!("only a text literal can be cast to a time or an address")))
    }

    /// Reads from the bracket after `ARRAY`.
    #[inline(never)]
    fn array(&mut self, start: Operand) -> Result<Operand> {
        let (first, mut sort) = (self.tree.members.len(), Sort::Null);
        self.lexer.advance();
        while !self.lexer.accept(Token::CloseList) {
            if self.tree.members.len() > first {
                self.lexer.expect(Token::Comma, "a comma or `]`")?;
            }
            let member = self.expression()?;
            if member.is_list || !self.tree.step(member.root).operation.is_constant() {
                return Err(member.fault(format_args!("ARRAY takes only single constants")));
            } else if member.collation.stated.is_some() {
                return Err(member.fault(format_args!("COLLATE goes after the whole ARRAY")));
            } else if sort == Sort::Null {
                sort = member.sort;
            } else if !member.is(sort) && !member.convert(sort, self.tree)? {
                let like = Operand { sort, is_list: true, ..member };
                return Err(member.fault(format_args!("{member} cannot be in {like}")));
            }
            let constant = self.tree.pop();
            self.tree.members.push(constant)?;
        }
        let list = self.tree.take_list(first)?;
        Ok(Operand { is_list: true, ..self.emit(list, start, sort)? })
    }
}
