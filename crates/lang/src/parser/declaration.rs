//! Declarations, with namespaces, templates and the bodies of functions.

use std::rc::Rc;

use super::Parser;
use super::names::NameKind;
use crate::ast::*;
use crate::diagnostic::{Error, Result, bail};
use crate::lexer::TokenKind;

impl Parser<'_> {
    /// Parses one thing at file level.
    pub(super) fn item(&mut self, items: &mut Vec<Stmt>) {
        let start = self.peek().span;
        let is_linkage = self.at("extern") && self.ahead(1).kind == TokenKind::Text;
        let is_namespace =
            self.at("namespace") || self.at("inline") && self.ahead(1).is("namespace");
        self.recovering(|parser| {
            if parser.at("}") {
                bail!(start, "this `}}` closes nothing");
            } else if is_namespace {
                parser.nested(|parser| parser.namespace(items))?;
            } else if is_linkage {
                parser.position += 2;
                if parser.at("{") {
                    items.append(&mut parser.nested(Self::items)?);
                }
            } else if !parser.eat(";") {
                items.push(parser.declaration_statement()?);
            }
            Ok(())
        });
        if !is_linkage && !is_namespace {
            self.unit.parts.push(self.span_from(start));
        }
    }

    fn items(&mut self) -> Result<Vec<Stmt>> {
        self.expect("{")?;
        let mut items = Vec::new();
        while !self.at("}") && !self.at_end() {
            self.item(&mut items);
        }
        self.expect("}")?;
        Ok(items)
    }

    fn namespace(&mut self, items: &mut Vec<Stmt>) -> Result<()> {
        if self.ahead(2).is("=") {
            let alias = self.declaration_statement()?;
            items.push(alias);
            return Ok(());
        }
        let is_inline = self.eat("inline");
        let start = self.advance().span;
        // There is one file, so a namespace without a name hides nothing.
        if self.at("{") {
            items.append(&mut self.items()?);
            self.unit.unnamed_namespaces.push(self.span_from(start));
            return Ok(());
        }
        let name = self.identifier()?;
        self.names.declare(&name.name, NameKind::Namespace);
        let inner = self.scoped(Some(&name.name), |parser| {
            if !parser.at("::") {
                return parser.items();
            }
            // In `namespace a::b`, the `::` is read as if it were another `namespace`.
            let mut inner = Vec::new();
            parser.namespace(&mut inner)?;
            Ok(inner)
        })?;
        let span = self.span_from(start);
        items.push(Stmt { kind: StmtKind::Namespace(name.clone(), inner), span });
        if is_inline {
            self.names.include(&name.name);
            items.push(Stmt { kind: StmtKind::UsingNamespace(QualifiedName::of(name)), span });
        }
        Ok(())
    }

    pub(super) fn declaration_statement(&mut self) -> Result<Stmt> {
        let start = self.peek().span;
        let is_alias = self.ahead(2).is("=");
        let kind = if self.eat("static_assert") {
            self.expect("(")?;
            let condition = self.assignment()?;
            let message = if self.eat(",") { self.text()? } else { Vec::new() };
            self.expect(")")?;
            StmtKind::StaticAssert(condition, String::from_utf8_lossy(&message).into())
        } else if is_alias && self.eat("namespace") {
            let name = self.identifier()?;
            self.advance();
            let path = self.path()?;
            self.names.declare(&name.name, NameKind::Namespace);
            self.names.alias(&name.name, &path.last.name.name);
            StmtKind::NamespaceAlias(name, path)
        } else if !is_alias && self.eat("using") {
            self.using()?
        } else {
            if self.at("extern") && self.ahead(1).is("template") {
                self.advance();
            }
            // An explicit instance asks for what a use would make anyway.
            let is_instance = !self.ahead(1).is("<") && self.eat("template");
            let declaration = self.templated()?;
            let kind = if is_instance {
                StmtKind::Block(Vec::new())
            } else {
                StmtKind::Declaration(Rc::new(declaration))
            };
            return Ok(Stmt { kind, span: self.span_from(start) });
        };
        self.expect_semicolon()?;
        Ok(Stmt { kind, span: self.span_from(start) })
    }

    fn using(&mut self) -> Result<StmtKind> {
        if self.eat("namespace") {
            let path = self.path()?;
            self.names.include(&path.last.name.name);
            return Ok(StmtKind::UsingNamespace(path));
        }
        self.eat("typename");
        let kind = self.scan_path(0).and_then(|path| path.kind);
        let path = self.path()?;
        if let Some(kind) = kind {
            self.names.declare(&path.last.name.name, kind);
        }
        Ok(StmtKind::Using(path))
    }

    /// A declaration after any number of `template <…>`.
    fn templated(&mut self) -> Result<Declaration> {
        if !self.eat("template") {
            return if self.eat("using") { self.alias() } else { self.declaration() };
        }
        self.expect("<")?;
        self.scoped(None, |parser| {
            let parameters = parser.list(">", Self::template_parameter)?;
            parser.names.begin_template();
            let mut declaration = parser.templated()?;

            // In `template <class T> void A<T>::f()`, the parameters are those of the class.
            let mut qualifiers =
                declaration.declarators.iter().flat_map(|declared| &declared.declarator.qualifiers);
            if qualifiers.any(|qualifier| qualifier.arguments.is_some()) {
                declaration.template = declaration.class_template.replace(parameters);
            } else {
                declaration.template = Some(parameters);
            }
            Ok(declaration)
        })
    }

    fn template_parameter(&mut self) -> Result<TemplateParameter> {
        let start = self.peek().span;
        if self.at("template") {
            return Err(Error::unsupported(start, "templates as parameters of templates are"));
        }
        let is_type = self.at("class")
            || self.at("typename") && !self.ahead(2).is("::") && !self.ahead(2).is("<");
        if is_type {
            self.advance();
        }
        let mut value_type = if is_type { None } else { Some(self.type_name()?) };
        let (is_pack, name) = match &mut value_type {
            Some(ty) => (ty.declarator.is_pack, ty.declarator.name.take()),
            None => (self.eat("..."), self.identifier().ok()),
        };
        let name = name.unwrap_or_else(|| Ident::new("", start));
        self.names.declare(&name.name, if is_type { NameKind::Type } else { NameKind::Value });
        let default = if self.eat("=") { Some(self.type_or_value()?) } else { None };
        Ok(TemplateParameter { name, value_type, default, is_pack })
    }

    /// `using Name = Type;`, which is a `typedef`.
    fn alias(&mut self) -> Result<Declaration> {
        let name = self.identifier()?;
        self.expect("=")?;
        let TypeName { mut specifiers, mut declarator } = self.type_name()?;
        self.expect_semicolon()?;
        let span = self.span_from(name.span);
        specifiers.keywords.is_typedef = true;
        declarator.name = Some(name);
        self.declare(&specifiers, &declarator);
        let declarators = vec![InitDeclarator::without_value(declarator)];
        Ok(Declaration::new(specifiers, declarators, span))
    }

    /// Tells the grammar of a declarator's names. A qualified one has been declared elsewhere.
    pub(super) fn declare(&mut self, specifiers: &Specifiers, declarator: &Declarator) {
        if !declarator.qualifiers.is_empty() {
            return;
        }
        let kind = if specifiers.keywords.is_typedef { NameKind::Type } else { NameKind::Value };
        for Ident { name, .. } in declarator.name.iter().chain(&declarator.parts) {
            self.names.declare(name, kind);
        }
    }

    fn declaration(&mut self) -> Result<Declaration> {
        let specifiers = self.specifiers()?;
        let span = specifiers.span;
        let mut declaration = Declaration::new(specifiers, Vec::new(), span);
        declaration.position.set(self.position);
        let mut more = !self.at(";");
        while more {
            let declarator = self.init_declarator(&declaration.specifiers)?;
            let is_function = declarator.declarator.function().is_some();
            declaration.declarators.push(declarator);
            if self.at_body(&declaration) {
                // A class comes back for the bodies of its methods.
                if self.class.is_none() {
                    self.definition(&declaration)?;
                }
                return Ok(Declaration { span: self.span_from(span), ..declaration });
            }
            if is_function && self.eat("=") {
                self.special_definition(&mut declaration)?;
            }
            more = self.eat(",");
        }
        self.expect_semicolon()?;
        Ok(Declaration { span: self.span_from(span), ..declaration })
    }

    /// The `0`, `delete` or `default` after a function and its `=`.
    fn special_definition(&mut self, declaration: &mut Declaration) -> Result<()> {
        if self.eat("0") {
            declaration.specifiers.keywords.is_pure = true;
        } else if self.eat("delete") {
            _ = declaration.definition.set(FunctionDefinition::Deleted);
        } else {
            self.expect("default")?;
            _ = declaration.definition.set(FunctionDefinition::Defaulted);
        }
        Ok(())
    }

    pub(super) fn init_declarator(&mut self, specifiers: &Specifiers) -> Result<InitDeclarator> {
        let mut declarator = self.declarator()?;
        if self.class.is_some() && declarator.function().is_none() && self.eat(":") {
            declarator.width = Some(self.binary(1)?.into());
            self.declare(specifiers, &declarator);
            return Ok(InitDeclarator::without_value(declarator));
        }
        let Some(name) = &declarator.name else { return Err(self.unexpected("a name")) };
        self.declare(specifiers, &declarator);

        let mut intrinsic = None;
        if name.span.is_builtin() && self.eat("asm") {
            self.expect("(")?;
            intrinsic = Some(String::from_utf8_lossy(&self.text()?).into());
            self.expect(")")?;
        }
        let initializer = if declarator.function().is_some() {
            None
        } else if self.eat("=") {
            Some(Initializer::Value(self.assignment()?))
        } else {
            self.direct_initializer()?
        };
        Ok(InitDeclarator { declarator, initializer, intrinsic })
    }

    /// `(arguments)` or `{list}`, if one is here.
    pub(super) fn direct_initializer(&mut self) -> Result<Option<Initializer>> {
        Ok(if self.at("{") {
            Some(Initializer::Value(self.nested(Self::primary)?))
        } else if self.eat("(") {
            Some(Initializer::Arguments(self.arguments()?))
        } else {
            None
        })
    }

    /// Whether the body of this declaration comes next.
    pub(super) fn at_body(&self, declaration: &Declaration) -> bool {
        matches!(&declaration.declarators[..], [only] if only.declarator.function().is_some())
            && (self.at("{") || self.at(":"))
    }

    /// Parses a function's body, and a constructor's list before it.
    pub(super) fn definition(&mut self, declaration: &Declaration) -> Result<()> {
        let declarator = &declaration.declarators[0].declarator;
        let was_in_function = std::mem::replace(&mut self.in_function, true);
        let outer_class = self.class.take();
        let outer_closer = std::mem::take(&mut self.closer);
        let definition = self.within(&declarator.qualifiers, |parser| {
            parser.declare_parameters(declaration);
            let members = parser.member_initializers()?;
            Ok(FunctionDefinition::Code(members, parser.block()?))
        })?;

        // A program may use a class and do without some of its methods.
        if outer_class.is_some() && !was_in_function {
            self.unit.parts.push(self.span_from(declaration.span));
        }
        self.in_function = was_in_function;
        self.class = outer_class;
        self.closer = outer_closer;
        _ = declaration.definition.set(definition);
        declaration.position.set(self.position);
        Ok(())
    }

    /// Brings the parameters of a function and of its template into scope.
    fn declare_parameters(&mut self, declaration: &Declaration) {
        for TemplateParameter { name, value_type, .. } in declaration.template_parameters() {
            let kind = if value_type.is_some() { NameKind::Value } else { NameKind::Type };
            self.names.declare(&name.name, kind);
        }
        let Some(function) = declaration.declarators[0].declarator.function() else { return };
        for Parameter { ty, .. } in &function.parameters {
            self.declare(&ty.specifiers, &ty.declarator);
        }
    }

    /// A constructor's `: member(value), Base(value)`, if one is here.
    fn member_initializers(&mut self) -> Result<Vec<(QualifiedName, Initializer)>> {
        let mut members = Vec::new();
        while self.eat(if members.is_empty() { ":" } else { "," }) {
            let name = self.path()?;
            let value = self.direct_initializer()?.ok_or_else(|| self.unexpected("`(`"))?;
            members.push((name, value));
        }
        Ok(members)
    }

    /// Parses in a new scope inside the class or namespace that some qualifiers name.
    pub(super) fn within<T>(
        &mut self,
        qualifiers: &[NameSegment],
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        for owner in qualifiers {
            self.names.enter(Some(&owner.name.name));
        }
        let result = self.scoped(None, parse);
        for _ in qualifiers {
            self.names.leave();
        }
        result
    }
}
