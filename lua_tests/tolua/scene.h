// The C++ classes that scene.pkg binds with tolua++.
class Node {
 public:
  virtual ~Node() {}
  // Like the engine's own nodes, these live as long as the scene, which here is the process.
  static Node *create() { return new Node; }
  void setTag(int tag) { tag_ = tag; }
  int getTag() { return tag_; }

 private:
  int tag_ = -1;
};

class Sprite : public Node {
 public:
  static Sprite *create() { return new Sprite; }
};
