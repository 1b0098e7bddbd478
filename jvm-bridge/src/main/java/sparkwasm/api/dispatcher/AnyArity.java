package sparkwasm.api.dispatcher;

import org.apache.spark.sql.api.java.*;

/** Spark's Java function interfaces, for 0 to 22 arguments, as one method. */
public interface AnyArity<T>
    extends UDF0<T>, UDF1<T, T>, UDF2<T, T, T>, UDF3<T, T, T, T>, UDF4<T, T, T, T, T>, UDF5<T, T, T, T, T, T>,
        UDF6<T, T, T, T, T, T, T>, UDF7<T, T, T, T, T, T, T, T>, UDF8<T, T, T, T, T, T, T, T, T>,
        UDF9<T, T, T, T, T, T, T, T, T, T>, UDF10<T, T, T, T, T, T, T, T, T, T, T>,
        UDF11<T, T, T, T, T, T, T, T, T, T, T, T>, UDF12<T, T, T, T, T, T, T, T, T, T, T, T, T>,
        UDF13<T, T, T, T, T, T, T, T, T, T, T, T, T, T>, UDF14<T, T, T, T, T, T, T, T, T, T, T, T, T, T, T>,
        UDF15<T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T>,
        UDF16<T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T>,
        UDF17<T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T>,
        UDF18<T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T>,
        UDF19<T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T>,
        UDF20<T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T>,
        UDF21<T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T>,
        UDF22<T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T> {

  T dispatch(Object... arguments);

  @Override
  default T call() {
    return dispatch();
  }

  @Override
  default T call(T a) {
    return dispatch(new Object[] {a});
  }

  @Override
  default T call(T a, T b) {
    return dispatch(a, b);
  }

  @Override
  default T call(T a, T b, T c) {
    return dispatch(a, b, c);
  }

  @Override
  default T call(T a, T b, T c, T d) {
    return dispatch(a, b, c, d);
  }

  @Override
  default T call(T a, T b, T c, T d, T e) {
    return dispatch(a, b, c, d, e);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f) {
    return dispatch(a, b, c, d, e, f);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g) {
    return dispatch(a, b, c, d, e, f, g);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h) {
    return dispatch(a, b, c, d, e, f, g, h);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i) {
    return dispatch(a, b, c, d, e, f, g, h, i);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j) {
    return dispatch(a, b, c, d, e, f, g, h, i, j);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k) {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l) {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k, l);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m) {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k, l, m);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n) {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o) {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o, T p) {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o, T p, T q) {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o, T p, T q, T r) {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o, T p, T q, T r, T s) {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o, T p, T q, T r, T s, T t)
      {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o, T p, T q, T r, T s, T t,
      T u) {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u);
  }

  @Override
  default T call(T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o, T p, T q, T r, T s, T t,
      T u, T v) {
    return dispatch(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v);
  }
}
