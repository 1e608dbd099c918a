// Arrow's schema for a Parquet output whose input had one. It is loaded only then, since it needs Arrow's library.
import { type Field as ArrowField, type DataType, Type } from '@uwdata/flechette';
import { categoricalField, fieldOf, isCategorical, restated } from '../arrow/fields.ts';
import { dictionaryTypes } from '../arrow/read-ipc.ts';
import { statedSchema, storedSchema } from '../arrow/stated-schema.ts';
import type { Field } from '../columnar/data-type.ts';
import type { WriteRequest } from '../writer.ts';

/** A place is a column's index in the output. */
export interface ArrowNotes {
  /** The places of the columns that have a dictionary at any depth. */
  withDictionary: Set<number>;
  /** By place, the index in the input of each categorical. */
  categoricals: Map<number, number>;
  /** `built` holds the columns that were encoded from text, by place. The others passed through. */
  encode(names: string[], built: Map<number, Field>, metadata: Map<string, string>): string;
}

/** flechette looks for the children of a dictionary's values in the dictionary's own type. */
function encodable(field: ArrowField): ArrowField {
  const { type } = field;
  const values = type.typeId === Type.Dictionary ? type.dictionary : type;
  if (!('children' in values)) return field;
  return { ...field, type: { ...type, children: values.children.map(encodable) } as DataType };
}

export async function arrowNotes({ input, columns }: WriteRequest): Promise<ArrowNotes | undefined> {
  const fields = await statedSchema(input);
  if (fields.length === 0) return undefined;
  const indexes = columns.map(({ source }) => (source.kind === 'input' ? source.index : -1));
  const stated = indexes.map((index): ArrowField | undefined => fields[index]);
  const placesWhere = (isIt: (field: ArrowField) => boolean): number[] =>
    stated.flatMap((field, place) => (field && isIt(field) ? [place] : []));

  function fieldAt(place: number, name: string, built: Field | undefined): ArrowField {
    const field = stated[place] as ArrowField;
    if (!built) return encodable({ ...field, name });
    return isCategorical(field) ? categoricalField(name, field, place) : restated(fieldOf(built, false), field);
  }

  return {
    withDictionary: new Set(placesWhere(({ type }) => dictionaryTypes([type]).size > 0)),
    categoricals: new Map(placesWhere(isCategorical).map((place) => [place, indexes[place]])),
    encode: (names, built, metadata) =>
      storedSchema({ fields: names.map((name, place) => fieldAt(place, name, built.get(place))), metadata }),
  };
}
