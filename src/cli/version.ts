/** As in package.json, which a copied bundle does not have beside it. A test keeps the two the same. */
export const version = '0.1.0';
