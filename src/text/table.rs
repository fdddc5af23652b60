//! Tables of names and numbers, typed by hand or saved by a spreadsheet.
//!
//! Tabs, semicolons, commas or spaces separate the cells, and `#` starts a comment line. Without a heading, the columns
//! come in the order that the caller gives. A heading may put them in any order, and among others. It may be
//! written as a comment, if it then names every column.

/// A column that the caller wants.
pub enum Column {
    /// Text, under any of these headings.
    Name(&'static [&'static str]),
    /// Three numbers: in columns such as `eye x`, `eye y` and `eye z`, or together under `eye`.
    Point(&'static str),
}

/// One line of a table, with its fields in the order of the caller's columns.
pub struct Row {
    /// Counted from 1.
    pub line: u64,
    pub names: Vec<String>,
    pub points: Vec<glam::DVec3>,
}

struct Record {
    line: u64,
    cells: Vec<String>,
}

/// Reads the rows of a table. An error starts with its line.
pub fn read(bytes: &[u8], columns: &[Column]) -> Result<Vec<Row>, String> {
    let text = super::decode(bytes).map_err(|error| format!("line {}: {error}", error.line))?;
    let (delimiter, mut records) = split(&text);
    // Titles may stand above the heading, which is the last line without a number before the first that has one.
    let words = records.iter().take_while(|record| !record.has_number()).count();
    let mut places = None;
    if let Some(heading) = records[..words].iter().rfind(|record| record.is_heading(columns)) {
        let line = heading.line;
        places = find_places(heading, columns).map_err(|cause| format!("line {line}: {cause}"))?;
        records.retain(|record| record.line > line);
    } else if let Some(heading) = records.first().and_then(|first| heading_in_comment(&text, delimiter, first)) {
        places = find_places(&heading, columns).unwrap_or_default();
    }
    // Spreadsheets separate cells by semicolons where numbers have a decimal comma.
    let has_point =
        |record: &Record| record.filled().any(|(_, cell)| cell.contains('.') && cell.parse::<f64>().is_ok());
    let decimal_mark = if delimiter == b';' && !records.iter().any(has_point) { ',' } else { '.' };
    let to_row = |record: &Record| {
        let fields =
            places.as_ref().map_or_else(|| record.fields_in_order(columns), |at| record.fields_at(at, columns));
        fields.and_then(|fields| Row::new(record.line, &fields, columns, decimal_mark))
    };
    records.iter().map(|record| to_row(record).map_err(|cause| format!("line {}: {cause}", record.line))).collect()
}

/// Splits at the delimiter that divides the most lines. Names may hold spaces, unless nothing else divides the lines.
fn split(text: &str) -> (u8, Vec<Record>) {
    let score = |(delimiter, records): &(u8, Vec<Record>)| {
        let lengths = || records.iter().map(|record| record.filled().count());
        (lengths().filter(|&length| length > 1).count(), *delimiter == b'\t', lengths().sum::<usize>())
    };
    let candidates = [b',', b';', b'\t', b' '].map(|delimiter| (delimiter, split_at(text, delimiter)));
    let [marks @ .., by_spaces] = candidates;
    let best = marks.into_iter().max_by_key(score).filter(|best| 2 * score(best).0 >= best.1.len());
    best.unwrap_or(by_spaces)
}

fn split_at(text: &str, delimiter: u8) -> Vec<Record> {
    // `csv` takes a quote as one only at the very start of a cell.
    let text = text.replace(&format!("{} \"", char::from(delimiter)), &format!("{}\"", char::from(delimiter))) + "\n";
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).comment(Some(b'#')).has_headers(false).flexible(true).trim(csv::Trim::All);
    let mut reader = builder.from_reader(text.as_bytes());
    let mut cells = csv::StringRecord::new();
    let mut records = Vec::new();
    // Text in memory, in rows of any length, cannot fail to read.
    while let Ok(true) = reader.read_record(&mut cells) {
        if cells.iter().find(|cell| !cell.is_empty()).is_some_and(|first| !first.starts_with('#')) {
            records.push(Record { line: reader.position().line() - 1, cells: cells.iter().map(Into::into).collect() });
        }
    }
    records
}

/// The line above the first record, if it has a cell for each of that record's.
fn heading_in_comment(text: &str, delimiter: u8, first: &Record) -> Option<Record> {
    let above = text.lines().take(first.line as usize - 1).filter(|line| !line.trim().is_empty()).last()?;
    let heading = split_at(&above.replacen('#', "", 1), delimiter).pop()?;
    (heading.cells.len() == first.cells.len()).then_some(heading)
}

/// `Eye X`, `eye_x` and `eye.x` are one heading.
fn key(heading: &str) -> String {
    heading.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Column {
    /// What messages call it.
    fn label(&self) -> String {
        match self {
            Self::Name(headings) => headings[0].to_owned(),
            Self::Point(name) => format!("{name} x y z"),
        }
    }

    fn field_count(&self) -> usize {
        if matches!(self, Self::Point(_)) { 3 } else { 1 }
    }

    /// The indices of its cells, if the heading has them all.
    fn find_in(&self, heading: &[String]) -> Option<Vec<usize>> {
        let find = |wanted: &str| heading.iter().position(|cell| key(cell) == key(wanted));
        match self {
            Self::Name(headings) => Some(vec![headings.iter().find_map(|heading| find(heading))?]),
            Self::Point(name) => {
                let apart: Option<_> = ["x", "y", "z"].iter().map(|axis| find(&format!("{name}{axis}"))).collect();
                apart.or_else(|| {
                    // A spreadsheet saves a heading that spans three columns in the first of them.
                    let first = find(name).or_else(|| find(&self.label()))?;
                    let blanks = heading[first + 1..].iter().take_while(|cell| cell.is_empty()).count();
                    Some((first..=first + blanks.min(2)).collect())
                })
            }
        }
    }
}

/// The cells of each column, or `None` if the heading leaves the columns in their usual order.
fn find_places(heading: &Record, columns: &[Column]) -> Result<Option<Vec<Vec<usize>>>, String> {
    let found: Vec<_> = columns.iter().map(|column| column.find_in(&heading.cells)).collect();
    if let Some(missing) = found.iter().position(Option::is_none) {
        // The user's own words for some columns will do, as long as the known ones stand where they usually do.
        let usual_start = |column: usize| columns[..column].iter().map(Column::field_count).sum::<usize>();
        let is_usual = |(column, cells): (usize, &Option<Vec<usize>>)| {
            cells.as_ref().is_none_or(|cells| cells[0] == usual_start(column) && cells.is_sorted())
        };
        let lack = format!("the heading has no column for {}", columns[missing].label());
        return if found.iter().enumerate().all(is_usual) { Ok(None) } else { Err(lack) };
    }
    let places: Vec<_> = found.into_iter().flatten().collect();
    let cells = places.concat();
    // With spaces for delimiters, `eye x` is two cells.
    let is_own_word = |cell| columns.iter().any(|column| column.label().split(' ').any(|word| word == key(cell)));
    let has_others = heading.filled().any(|(index, cell)| !cells.contains(&index) && !is_own_word(cell));
    Ok(Some(places).filter(|_| has_others || !cells.is_sorted()))
}

impl Record {
    fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(String::as_str).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    /// Whether a cell holds nothing but numbers. A title such as `Views 2` has none.
    fn has_number(&self) -> bool {
        self.filled().any(|(_, cell)| cell.split_whitespace().all(|word| word.replace(',', ".").parse::<f64>().is_ok()))
    }

    fn is_heading(&self, columns: &[Column]) -> bool {
        columns.iter().any(|column| column.find_in(&self.cells).is_some())
    }

    /// Empty cells do not count, so that extra tabs can line the columns up.
    fn fields_in_order(&self, columns: &[Column]) -> Result<Vec<&str>, String> {
        let cells: Vec<_> = self.filled().map(|(_, cell)| cell).collect();
        let name_count = columns.iter().take_while(|column| matches!(column, Column::Name(_))).count();
        let (names, rest) = cells.split_at(if cells.len() > name_count { name_count } else { 0 });
        let fields = Vec::from_iter(names.iter().copied().chain(rest.iter().flat_map(|cell| cell.split_whitespace())));
        let due: usize = columns.iter().map(Column::field_count).sum();
        if fields.len() != due {
            let labels = Vec::from_iter(columns.iter().map(Column::label)).join(", ");
            return Err(format!("{} fields, and a line has {due}: {labels}", fields.len()));
        }
        Ok(fields)
    }

    fn fields_at(&self, places: &[Vec<usize>], columns: &[Column]) -> Result<Vec<&str>, String> {
        let mut fields = Vec::new();
        for (place, column) in places.iter().zip(columns) {
            let cells = place.iter().filter_map(|&index| self.cells.get(index)).filter(|cell| !cell.is_empty());
            let found: Vec<_> = match column {
                Column::Name(_) => cells.map(String::as_str).collect(),
                Column::Point(_) => cells.flat_map(|cell| cell.split_whitespace()).collect(),
            };
            if found.len() != column.field_count() {
                return Err(format!(
                    "{} fields under {}, which has {}",
                    found.len(),
                    column.label(),
                    column.field_count()
                ));
            }
            fields.extend(found);
        }
        Ok(fields)
    }
}

impl Row {
    fn new(line: u64, mut fields: &[&str], columns: &[Column], decimal_mark: char) -> Result<Self, String> {
        let number = |field: &str| {
            field.replace(decimal_mark, ".").parse().map_err(|_| format!("{field:?} is not a number, such as -12.5"))
        };
        let mut row = Self { line, names: Vec::new(), points: Vec::new() };
        for column in columns {
            let own = fields.split_off(..column.field_count()).expect("the fields were counted");
            match column {
                Column::Name(_) => row.names.push(own[0].to_owned()),
                Column::Point(_) => row.points.push(glam::dvec3(number(own[0])?, number(own[1])?, number(own[2])?)),
            }
        }
        Ok(row)
    }
}
